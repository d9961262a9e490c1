#include "modeflow/io/output_folder.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <set>
#include <sstream>
#include <vector>

#include "modeflow/base/error.hpp"
#include "modeflow/io/descriptor.hpp"
#include "modeflow/io/whole_file.hpp"

namespace modeflow {
namespace {

namespace fs = std::filesystem;
using FileNames = std::set<std::string>;

constexpr std::string_view reserved_prefix = ".modeflow-";
constexpr std::string_view staging_prefix = ".modeflow-staging-";
constexpr std::string_view manifest_name = ".modeflow-files";
constexpr std::string_view lock_name = ".modeflow-lock";
constexpr std::string_view manifest_heading =
    "# modeflow wrote these files, and its next run here replaces them";

fs::file_type type_of(const fs::path& path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type();
}

bool stays_inside(const std::string& name) {
  const fs::path path(name);
  if (name.empty() || path.is_absolute() || name.find_first_of({"\n\0", 2}) != std::string::npos)
    return false;
  return std::none_of(path.begin(), path.end(), [](const fs::path& part) {
    return part.empty() || part == "." || part == ".." || part.native().starts_with(reserved_prefix);
  });
}

// The first thing on the way to `name` that is not a plain folder. A link could lead anywhere.
std::optional<fs::path> obstacle(const fs::path& folder, const fs::path& name) {
  fs::path at = folder;
  for (const fs::path& part : name.parent_path()) {
    const fs::file_type type = type_of(at /= part);
    if (type != fs::file_type::directory && type != fs::file_type::not_found) return at;
  }
  return {};
}

FileNames read_manifest(const fs::path& folder) {
  const fs::path file = folder / manifest_name;
  const fs::file_type type = type_of(file);
  if (type == fs::file_type::not_found) return {};
  std::istringstream lines(type == fs::file_type::regular ? read_whole_file(file) : "");
  std::string line;
  if (!std::getline(lines, line) || line != manifest_heading) {
    refuse("'{}' is not modeflow's list of results: remove it, or choose another folder with --out",
           file.string());
  }
  FileNames names;
  while (std::getline(lines, line)) {
    if (stays_inside(line)) names.insert(line);
  }
  return names;
}

// Held while a run sets up or commits. Where the file system has no locks, runs go unguarded.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : folder_(folder, O_RDONLY | O_DIRECTORY) {
    while (folder_.is_open() && flock(folder_.number(), LOCK_EX) != 0 && errno == EINTR) {
    }
  }

 private:
  Descriptor folder_;
};

// A live run holds the lock in its staging folder, and the system frees it when the run dies.
void remove_abandoned_staging(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().native().starts_with(staging_prefix)) continue;
    if (type_of(entry.path()) != fs::file_type::directory) continue;
    const Descriptor lock(entry.path() / lock_name, O_RDWR | O_NOFOLLOW);
    if (lock.is_open() ? flock(lock.number(), LOCK_EX | LOCK_NB) == 0 : errno == ENOENT) {
      fs::remove_all(entry.path(), ignored);
    }
  }
}

void remove_result(const fs::path& folder, const fs::path& name) {
  if (obstacle(folder, name) || type_of(folder / name) != fs::file_type::regular) return;
  ::unlink((folder / name).c_str());
  fs::path parent = name.parent_path();
  while (!parent.empty() && ::rmdir((folder / parent).c_str()) == 0) parent = parent.parent_path();
}

}  // namespace

struct OutputFolder::State {
  fs::path folder;
  std::vector<fs::path> made;  // the folders that this run created, innermost first
  fs::path staging;            // empty once committed
  std::optional<Descriptor> alive;
  std::mutex mutex;
  FileNames earlier;
  FileNames staged;

  explicit State(fs::path place) : folder(std::move(place)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    remove_staging();
    for (const fs::path& one : made) ::rmdir(one.c_str());  // only if it is empty
  }

  std::error_code begin() {
    for (fs::path at = folder; !at.empty() && type_of(at) == fs::file_type::not_found;
         at = at.parent_path()) {
      made.push_back(at);
    }
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) return error;
    const FolderLock lock(folder);
    earlier = read_manifest(folder);
    remove_abandoned_staging(folder);
    std::string pattern = (folder / staging_prefix).string() + "XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) return last_error();
    staging = pattern;
    if (!alive.emplace(staging / lock_name, O_RDWR | O_CREAT).is_open()) return last_error();
    flock(alive->number(), LOCK_EX | LOCK_NB);
    return {};
  }

  void remove_staging() {
    alive.reset();
    std::error_code ignored;
    if (!staging.empty()) fs::remove_all(staging, ignored);
    staging.clear();
  }

  [[nodiscard]] std::optional<fs::path> in_the_way(const std::string& name) const {
    if (auto found = obstacle(folder, name)) return found;
    const fs::file_type type = type_of(folder / name);
    if (type == fs::file_type::not_found || (type == fs::file_type::regular && earlier.contains(name)))
      return {};
    return folder / name;
  }

  void require_free(const std::string& name) const {
    if (const auto found = in_the_way(name)) {
      refuse(
          "modeflow did not write '{}' and will not replace it: move it, or choose another folder with --out",
          found->string());
    }
  }

  // Through the staging folder, so that a killed run leaves nothing elsewhere.
  fs::path stage_manifest(std::string_view role, const FileNames& names) const {
    fs::path file = staging / fmt::format("{}{}", reserved_prefix, role);
    const std::string text = fmt::format("{}\n{}\n", manifest_heading, fmt::join(names, "\n"));
    if (const auto error = Descriptor(file, O_WRONLY | O_CREAT | O_TRUNC).write_and_close(text)) {
      refuse_to_write(folder / manifest_name, error);
    }
    return file;
  }

  void move_in(const fs::path& file, const fs::path& name) const {
    std::error_code error;
    fs::rename(file, folder / name, error);
    if (error) refuse_to_write(folder / name, error);
  }

  void prepare_subfolder(const fs::path& name) {
    fs::path at = folder;
    for (const fs::path& part : name.parent_path()) {
      std::error_code error;
      at /= part;
      if (fs::create_directory(at, error)) made.insert(made.begin(), at);
      if (error) refuse_to_write(at, error);
    }
    if (::access(at.c_str(), W_OK) != 0) refuse_to_write(at, last_error());
  }

  void commit(bool keep_earlier) {
    const std::lock_guard guard(mutex);
    if (staging.empty()) return;
    const FolderLock lock(folder);
    earlier = read_manifest(folder);
    std::erase_if(staged,
                  [&](const std::string& name) { return type_of(staging / name) != fs::file_type::regular; });
    for (const std::string& name : staged) require_free(name);
    for (const std::string& name : staged) prepare_subfolder(name);

    // Whatever needs disk space comes first. While files move, the manifest owns both the old and the new.
    FileNames both = earlier;
    both.insert(staged.begin(), staged.end());
    const bool prune = !keep_earlier && both != staged;
    const fs::path final_manifest = prune ? stage_manifest("after", staged) : fs::path();
    if (both != earlier) move_in(stage_manifest("during", both), manifest_name);
    for (const std::string& name : staged) move_in(staging / name, name);
    if (prune) {
      for (const std::string& name : earlier) {
        if (!staged.contains(name)) remove_result(folder, name);
      }
      move_in(final_manifest, manifest_name);
    }
    made.clear();
    remove_staging();
  }
};

OutputFolder::OutputFolder(const fs::path& folder)
    : state_(std::make_unique<State>(folder.empty() ? "." : folder)) {
  // Another run that fails may take away the empty folder just as this one enters it.
  constexpr int most_attempts = 20;
  std::error_code error = state_->begin();
  for (int attempt = 1; error == std::errc::no_such_file_or_directory && attempt < most_attempts; ++attempt) {
    error = state_->begin();
  }
  if (error) refuse_to_write(folder, error);
}

OutputFolder::~OutputFolder() = default;

fs::path OutputFolder::stage(const std::string& name) {
  if (!stays_inside(name)) refuse("'{}' cannot be the name of a file in a results folder", name);
  const std::lock_guard guard(state_->mutex);
  if (state_->staging.empty()) throw std::logic_error("a file was staged after the commit");
  if (state_->in_the_way(name)) {
    const FolderLock lock(path());  // another run may have committed it since
    state_->earlier = read_manifest(path());
    state_->require_free(name);
  }
  fs::path file = state_->staging / name;
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error) refuse_to_write(path() / name, error);
  state_->staged.insert(name);
  return file;
}

void OutputFolder::write(const std::string& name, std::string_view content) {
  const fs::path file = stage(name);
  if (const auto error = Descriptor(file, O_WRONLY | O_CREAT | O_TRUNC).write_and_close(content)) {
    ::unlink(file.c_str());
    refuse_to_write(path() / name, error);
  }
}

void OutputFolder::commit() {
  state_->commit(false);
}

void OutputFolder::commit_beside_earlier_files() {
  state_->commit(true);
}

const fs::path& OutputFolder::path() const {
  return state_->folder;
}

}  // namespace modeflow

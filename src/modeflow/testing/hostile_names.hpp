#pragma once

#include "modeflow/base/names.hpp"

namespace modeflow::testing {

// Names that mean something to HTML, XML, Mustache, gnuplot, a shell, CSV, a spreadsheet or a path.
inline Names hostile_names() {
  return {"<script>alert(1)</script>",
          "a&b ]]> &#x1; {{title}}",
          "`echo ran`",
          "say \"x\"1, it's 100%d",
          "=1+1",
          "two\nlines;@x \\n",
          "../up/x_1^2",
          "麻雀 é id='a'"};
}

}  // namespace modeflow::testing

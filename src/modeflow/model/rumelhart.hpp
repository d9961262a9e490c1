#pragma once

#include "modeflow/model/facts.hpp"

namespace modeflow {

// The 93 facts about eight living things of Rogers and McClelland (2004), after Rumelhart and Todd (1993), as
// McClelland (2013, fig. 2B) uses them.
Facts rumelhart_facts();

// The network and training of McClelland (2013): rumelhart_network(), by descent alone, with an update after
// each pattern at the learning rate 0.1.
void set_rumelhart_defaults(Experiment& experiment);

// That paper's pretraining: one phase, "pretrain", of 1000 epochs on the corpus, with three spare item units.
// If `added` names up to three new items, they take those units and are trained in a second phase, `later`.
Experiment rumelhart_experiment();
Experiment rumelhart_experiment(Facts added, Phase later);

}  // namespace modeflow

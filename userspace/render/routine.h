/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_ROUTINE_H
#define PROVCAP_ROUTINE_H

#include "graph/graph.h"

bool provcap_arc_is_routine(const struct provcap_arc *arc);

#endif

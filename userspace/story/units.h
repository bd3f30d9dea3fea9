/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the work of a process is divided into units, by what it does and not by its name. */
#ifndef PROVCAP_STORY_UNITS_H
#define PROVCAP_STORY_UNITS_H

#include "timeline.h"

/* Set the role of the process, and the unit of each of its acts. */
void provcap_units_divide(struct provcap_timeline *timeline);

#endif

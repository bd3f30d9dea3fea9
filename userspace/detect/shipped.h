/* SPDX-License-Identifier: GPL-2.0 */
/* The rules that come with provcap. They are built in, from the folder "shipped". */
#ifndef PROVCAP_DETECT_SHIPPED_H
#define PROVCAP_DETECT_SHIPPED_H

#include "rules/ruleset.h"

/* Call these after the user's files have been read. */
void provcap_add_shipped_rules(struct provcap_ruleset *set);
void provcap_add_sensor_rules(struct provcap_ruleset *set);

#endif

// SPDX-License-Identifier: GPL-2.0
/* Embeds the files of the shipped rules. */
#include "shipped.h"
#include "util/embed.h"

PROVCAP_EMBED(shipped_code, "userspace/detect/shipped/code.yml");
PROVCAP_EMBED(shipped_lists, "userspace/detect/shipped/lists.yml");
PROVCAP_EMBED(shipped_persistence, "userspace/detect/shipped/persistence.yml");
PROVCAP_EMBED(shipped_secrets, "userspace/detect/shipped/secrets.yml");
PROVCAP_EMBED(shipped_sensor, "userspace/detect/shipped/sensor.yml");
PROVCAP_EMBED(shipped_services, "userspace/detect/shipped/services.yml");

#define add(set, name)                                                \
	provcap_rule_files_parse(&(set)->files,                       \
				 PROVCAP_SHIPPED_PREFIX #name ".yml", \
				 shipped_##name, strlen(shipped_##name))

void provcap_add_shipped_rules(struct provcap_ruleset *set)
{
	add(set, code);
	add(set, services);
	add(set, persistence);
	add(set, secrets);
}

/* A user's own rules may use the lists too. */
void provcap_add_sensor_rules(struct provcap_ruleset *set)
{
	add(set, lists);
	add(set, sensor);
}

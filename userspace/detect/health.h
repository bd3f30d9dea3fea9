/* SPDX-License-Identifier: GPL-2.0 */
/* Notices when the sensor has lost records or cannot see, which are the events of "sensor". */
#ifndef PROVCAP_DETECT_HEALTH_H
#define PROVCAP_DETECT_HEALTH_H

#include <glib.h>

#include "records/entry.h"

#define PROVCAP_SILENCE_SECONDS 30

/* It starts as zero. */
struct provcap_sensor_watch {
	bool has_damage; /* the caller sets this if the journal is damaged before the next record */
	bool has_begun;
	bool has_heartbeat; /* from this load of the module */
	u64 load_id;
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
};

/* Call this for every record, in order. Returns a value of the field Problem, or NULL. */
const char *provcap_health_follow(struct provcap_sensor_watch *watch,
				  const struct provcap_entry *entry);
/* Returns a new sentence, which is not escaped. */
char *provcap_health_explain(const char *problem,
			     const struct provcap_record *record);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* An alert is a match of a rule with its story. It holds all that is needed to print it later. */
#ifndef PROVCAP_DETECT_ALERT_H
#define PROVCAP_DETECT_ALERT_H

#include <jansson.h>

#include "export/json.h"
#include "export/printer.h"
#include "rules/rule.h"
#include "stories.h"

struct provcap_rule_match {
	const struct provcap_sigma_rule *rule;
	const struct provcap_event *event;
	enum provcap_question_kind
		question; /* the one that the rule was judged on */
	const struct provcap_party *party; /* for which it holds, or NULL */
	u64 time;
};

struct provcap_alert {
	const struct provcap_sigma_rule *rule;
	char *id;
	char *incident; /* the id of that one's first alert */
	char *host;
	u64 time, last_time;
	u64 count; /* of matches */
	u64 reported; /* the count when it was last given out */
	GArray *ties; /* hashes of the nodes by which it belongs with other alerts */
	size_t size; /* roughly, in bytes */

	/* These are for people, and are escaped for a terminal. */
	char *who; /* or NULL */
	char *what;
	GPtrArray *chains;
	char *command;
	bool is_incomplete;

	/* These are NULL if the format is text. */
	json_t *record;
	json_t *party; /* NULL without one */
	char *story; /* as JSON */
	json_t *ocsf_event; /* only for that format */
};

struct provcap_alert *provcap_alert_new(const struct provcap_rule_match *match,
					struct provcap_stories *stories,
					struct provcap_json_writer *writer,
					enum provcap_format format);
void provcap_alert_free(void *alert);

/* Returns a new line of JSON or OCSF, without its newline. */
char *provcap_alert_line(const struct provcap_alert *alert);
/* Returns the "rule" of an alert in JSON. */
json_t *provcap_rule_json(const struct provcap_sigma_rule *rule);
/* These are in alert_text.c. The @alerts are of one incident, and the first may not be its first. */
void provcap_alerts_print(FILE *out, const GPtrArray *alerts);
bool provcap_alert_log(const struct provcap_alert *alert, GError **error);

#endif

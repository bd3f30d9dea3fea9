/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Groups alerts into incidents, and counts repeats. An incident stays open for an hour of the
 * journal's time, or until too many alerts are open. docs/alerts.md says what a repeat is.
 */
#ifndef PROVCAP_DETECT_INCIDENTS_H
#define PROVCAP_DETECT_INCIDENTS_H

#include "alert.h"

struct provcap_incidents;

struct provcap_incidents *provcap_incidents_new(void);
void provcap_incidents_free(struct provcap_incidents *incidents);

/* Each of these returns whether it has counted @match as a repeat of an open alert. */
bool provcap_incidents_count(struct provcap_incidents *incidents,
			     const struct provcap_rule_match *match);
/* This is for an act that has matched so often that its story need not be told again. */
bool provcap_incidents_count_unjudged(struct provcap_incidents *incidents,
				      const struct provcap_rule_match *match);

/* This takes ownership of @alert, and sets its incident. */
void provcap_incidents_add(struct provcap_incidents *incidents,
			   const struct provcap_rule_match *match,
			   struct provcap_alert *alert);
/* Returns the alerts of an incident that is over by @now, or NULL. The caller frees the array. */
GPtrArray *provcap_incidents_close(struct provcap_incidents *incidents,
				   u64 now);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The detector, which reads or follows a journal and raises alerts. It writes nothing there. */
#ifndef PROVCAP_DETECTOR_H
#define PROVCAP_DETECTOR_H

#include "alert.h"
#include "rules/ruleset.h"

struct provcap_detection {
	const char *folder;
	const struct provcap_ruleset *rules;
	enum provcap_format format;
	enum provcap_level least_level;
	bool follows;
	bool keeps_repeats; /* each match is an alert of its own */
	/*
	 * With a cursor, an alert is given out at once, and again when its incident ends if its count
	 * has grown. Without, all alerts of an incident are given out together when it ends.
	 */
	const char *cursor_path;
	const char *index_cache; /* or NULL */
	typeof(provcap_index_open) *open_index; /* or NULL, to show no progress */
	struct provcap_redactor *redactor; /* or NULL */
	bool (*give)(const struct provcap_detection *detection,
		     const GPtrArray *alerts, GError **error);
	const void *context;
	void (*warn)(const char *message);
};

/* If it follows the journal, this returns only with an error. */
bool provcap_detect(const struct provcap_detection *detection, GError **error);

#endif

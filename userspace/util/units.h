/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses sizes, durations and times as people type them.
 *
 * Each function fails with a usage error. A text may be NULL, as it is for an option
 * that was not given, and a size or duration is then left unchanged.
 */
#ifndef PROVCAP_UNITS_H
#define PROVCAP_UNITS_H

#include "common/portable.h"
#include "error.h"

bool provcap_parse_size(const char *text, u64 *bytes, GError **error);
bool provcap_parse_duration(const char *text, u64 *seconds, GError **error);
/*
 * Parses --since and --until into the first and last nanosecond of a window,
 * counted from 1970. An end that is not given is open.
 *
 * Each is a date and time, in UTC unless it has an offset, or a duration with a
 * unit, which means that long ago. If the window ends with a day or a minute, it
 * includes all of it. So it does for a second that is given as both ends.
 */
bool provcap_parse_window(const char *since_text, const char *until_text,
			  u64 *since, u64 *until, GError **error);

#endif

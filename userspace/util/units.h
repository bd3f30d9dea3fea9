/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parses sizes, durations and times as people type them.
 *
 * Each function fails with a usage error, and leaves its result unchanged if @text
 * is NULL, as it is for an option that was not given.
 */
#ifndef PROVCAP_UNITS_H
#define PROVCAP_UNITS_H

#include "common/portable.h"
#include "error.h"

bool provcap_parse_size(const char *text, u64 *bytes, GError **error);
bool provcap_parse_duration(const char *text, u64 *seconds, GError **error);
/*
 * Accepts a date and time, in UTC unless it has an offset, or a duration with a
 * unit, which means that long ago. *@time is in nanoseconds since 1970.
 */
bool provcap_parse_time(const char *text, u64 *time, GError **error);

#endif

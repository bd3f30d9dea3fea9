// SPDX-License-Identifier: GPL-2.0
/* Parses the sizes, durations and times that are given on the command line. */
#include "units.h"

#define QUANTITY_MAX 0x1p62
#define DURATION_MAX (100ULL * 365 * 86400)

struct unit {
	const char *names; /* its spellings, each with a space before and after */
	u64 factor;
};

static bool parse_quantity(const char *text, const struct unit *units,
			   u64 *quantity)
{
	size_t length = strspn(text, "0123456789.");
	g_autofree char *digits = g_strndup(text, length);
	g_autofree char *name = g_strdup(text + length);
	g_autofree char *word = g_strconcat(" ", g_strstrip(name), " ", NULL);
	char *end;
	double number = g_ascii_strtod(digits, &end);

	while (units->names && !strstr(units->names, word))
		units++;
	number *= (double)units->factor;
	*quantity = number < QUANTITY_MAX ? (u64)number : 0;
	return !*end && !strchr(name, ' ') && *quantity;
}

bool provcap_parse_size(const char *text, u64 *bytes, GError **error)
{
	static const struct unit units[] = {
		{ "  b ", 1 },
		{ " k kb kib ", 1ULL << 10 },
		{ " m mb mib ", 1ULL << 20 },
		{ " g gb gib ", 1ULL << 30 },
		{ " t tb tib ", 1ULL << 40 },
		{ NULL, 0 },
	};
	g_autofree char *lower = text ? g_ascii_strdown(text, -1) : NULL;

	return !text || parse_quantity(lower, units, bytes) ||
	       provcap_fail_usage(
		       error, "'%s' is not a size: write 500M or 20G", text);
}

bool provcap_parse_duration(const char *text, u64 *seconds, GError **error)
{
	static const struct unit units[] = {
		{ "  s sec seconds ", 1 },	    { " m min minutes ", 60 },
		{ " h hour hours ", 3600 },	    { " d day days ", 86400 },
		{ " w week weeks ", 7 * 86400ULL }, { NULL, 0 },
	};

	return !text ||
	       (parse_quantity(text, units, seconds) &&
		*seconds <= DURATION_MAX) ||
	       provcap_fail_usage(
		       error,
		       "'%s' is not a duration: write 90s, 15m, 12h or 30d",
		       text);
}

/*
 * Parses an ISO 8601 date with an optional time. GLib requires the seconds and
 * keeps only microseconds, so missing parts are filled in and the fraction is added
 * here. *@span is the length of the day, minute or second that @text names.
 */
static bool parse_date(const char *text, u64 *time, u64 *span)
{
	g_auto(GStrv) parts = g_regex_split_simple(
		"^(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d)(:\\d\\d)?(?:\\.(\\d{1,9}))? ?(Z|[-+][:\\d]+)?)?()$",
		text, G_REGEX_RAW, 0);
	g_autoptr(GDateTime) date = NULL;
	g_autofree char *whole = NULL;
	char fraction[] = "000000000";

	if (g_strv_length(parts) < 6)
		return false;
	whole = g_strconcat(parts[1], "T", *parts[2] ? parts[2] : "00:00",
			    *parts[3] ? parts[3] : ":00",
			    *parts[5] ? parts[5] : "Z", NULL);
	date = g_date_time_new_from_iso8601(whole, NULL);
	if (!date || g_date_time_to_unix(date) < 0 ||
	    g_date_time_to_unix(date) >= (gint64)(G_MAXINT64 / NSEC_PER_SEC))
		return false;
	memcpy(fraction, parts[4], strlen(parts[4]));
	*time = g_date_time_to_unix(date) * NSEC_PER_SEC +
		g_ascii_strtoull(fraction, NULL, 10);
	if (!*parts[4])
		*span = (*parts[3] ? 1 : *parts[2] ? 60 : 86400) * NSEC_PER_SEC;
	return true;
}

static bool parse_time(const char *text, u64 now, u64 *time, u64 *span,
		       GError **error)
{
	u64 seconds;

	*span = 1;
	if (!text || parse_date(text, time, span))
		return true;
	if (!*text || g_ascii_isdigit(text[strlen(text) - 1]) ||
	    !provcap_parse_duration(text, &seconds, NULL))
		return provcap_fail_usage(
			error,
			"'%s' is not a time: write 2026-01-31T14:05:00Z, 2026-01-31 or, for so long ago, 15m",
			text);
	*time = now - MIN(now, seconds * NSEC_PER_SEC);
	return true;
}

bool provcap_parse_window(const char *since_text, const char *until_text,
			  u64 *since, u64 *until, GError **error)
{
	u64 now = provcap_now(), span;

	*since = 0;
	*until = U64_MAX;
	if (!parse_time(since_text, now, since, &span, error) ||
	    !parse_time(until_text, now, until, &span, error))
		return false;
	if (span > NSEC_PER_SEC || *since == *until)
		*until += span - 1;
	return *since <= *until ||
	       provcap_fail_usage(
		       error,
		       "--since %s is later than --until %s, so nothing lies between them: swap the two",
		       since_text, until_text);
}

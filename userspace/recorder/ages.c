// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the journal's clock, and the time at which each segment ended by that
 * clock, in the file age.state. If that file is lost or cannot be written,
 * segments only seem younger than they are, so errors are ignored.
 */
#include <sodium.h>
#include <sys/stat.h>
#include <time.h>

#include "ages.h"
#include "journal/segment.h"

#define STATE_NAME "age.state"
/* At most this much of the journal's clock is lost in a power cut. */
#define STORE_PERIOD (600ULL * G_USEC_PER_SEC)

/* Times are in microseconds. */
struct provcap_ages {
	char *folder;
	char *path;
	/*
	 * The group "clock" has a reading of the journal's clock, with the boot
	 * and the uptime at which it was taken. The group "ended" has, for each
	 * segment's number, the reading when it had ended. The group "size" tells
	 * that segment from a later one of the same number.
	 */
	GKeyFile *state;
	u64 offset; /* the journal's clock less the uptime, modulo 2^64 */
	u64 store_due; /* an uptime */
};

static u64 uptime(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * (u64)G_USEC_PER_SEC + now.tv_nsec / 1000;
}

static u64 get(const struct provcap_ages *ages, const char *group,
	       const char *key)
{
	return g_key_file_get_uint64(ages->state, group, key, NULL);
}

struct provcap_ages *provcap_ages_open(const char *folder,
				       const struct provcap_origin *origin)
{
	struct provcap_ages *ages = g_new0(struct provcap_ages, 1);
	char boot[2 * sizeof(origin->boot_id) + 1];
	g_autofree char *last_boot = NULL;
	u64 since = uptime();

	ages->folder = g_strdup(folder);
	ages->path = g_build_filename(folder, STATE_NAME, NULL);
	ages->state = g_key_file_new();
	g_key_file_load_from_file(ages->state, ages->path, 0, NULL);
	sodium_bin2hex(boot, sizeof(boot), origin->boot_id,
		       sizeof(origin->boot_id));
	last_boot = g_key_file_get_string(ages->state, "clock", "boot", NULL);
	if (!g_strcmp0(boot, last_boot))
		since = MIN(since, get(ages, "clock", "uptime"));
	ages->offset = get(ages, "clock", "reading") - since;
	g_key_file_set_string(ages->state, "clock", "boot", boot);
	return ages;
}

static void store(struct provcap_ages *ages)
{
	g_autofree char *text = NULL;
	u64 now = uptime();

	g_key_file_set_uint64(ages->state, "clock", "uptime", now);
	g_key_file_set_uint64(ages->state, "clock", "reading",
			      now + ages->offset);
	text = g_key_file_to_data(ages->state, NULL, NULL);
	g_file_set_contents_full(ages->path, text, -1,
				 G_FILE_SET_CONTENTS_CONSISTENT, 0640, NULL);
	ages->store_due = now + STORE_PERIOD;
}

void provcap_ages_close(struct provcap_ages *ages)
{
	if (!ages)
		return;
	store(ages);
	g_key_file_unref(ages->state);
	g_free(ages->path);
	g_free(ages->folder);
	g_free(ages);
}

/* The size of a segment that has ended, or -1. */
static s64 size_of(const struct provcap_ages *ages, u64 number, u64 current)
{
	g_autofree char *path = provcap_segment_path(ages->folder, number);
	struct stat status;

	return number < current && lstat(path, &status) == 0 ? status.st_size :
							       -1;
}

/* Notice the segments before @current that have ended, and forget any that are gone. */
void provcap_ages_update(struct provcap_ages *ages, u64 current)
{
	g_autoptr(GArray) numbers = provcap_segment_list(ages->folder, NULL);
	g_auto(GStrv) known =
		g_key_file_get_keys(ages->state, "ended", NULL, NULL);

	for (char **key = known; key && *key; key++) {
		if (size_of(ages, g_ascii_strtoull(*key, NULL, 10), current) ==
		    (s64)get(ages, "size", *key))
			continue;
		g_key_file_remove_key(ages->state, "ended", *key, NULL);
		g_key_file_remove_key(ages->state, "size", *key, NULL);
	}
	for (guint i = 0; numbers && i < numbers->len; i++) {
		u64 number = g_array_index(numbers, u64, i);
		g_autofree char *key = g_strdup_printf("%llu", number);

		if (number >= current ||
		    g_key_file_has_key(ages->state, "ended", key, NULL))
			continue;
		g_key_file_set_uint64(ages->state, "ended", key,
				      uptime() + ages->offset);
		g_key_file_set_uint64(ages->state, "size", key,
				      size_of(ages, number, current));
		ages->store_due = 0;
	}
	if (uptime() >= ages->store_due)
		store(ages);
}

/* How many microseconds ago segment @number ended, at the least. */
u64 provcap_ages_get(const struct provcap_ages *ages, u64 number)
{
	g_autofree char *key = g_strdup_printf("%llu", number);
	u64 now = uptime() + ages->offset;

	if (!g_key_file_has_key(ages->state, "ended", key, NULL))
		return 0;
	return now - MIN(now, get(ages, "ended", key));
}

// SPDX-License-Identifier: GPL-2.0
/* Loads and stores the cursor, which is a small JSON file. */
#include <jansson.h>
#include <sodium.h>
#include <stdlib.h>

#include "cursor.h"

#define CURSOR_FORMAT "{sI sI ss sI}"

static char *path_for(const char *folder, const char *url, const char *kind)
{
	g_autofree char *real = realpath(folder, NULL);
	g_autofree char *pair =
		g_strconcat(real ?: folder, "\n", url, kind, NULL);
	g_autofree char *hash =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, pair, -1);
	g_autofree char *own =
		g_build_filename(g_get_user_state_dir(), "provcap", NULL);

	return g_strdup_printf("%s/%.16s.cursor",
			       g_getenv("STATE_DIRECTORY") ?: own, hash);
}

/* Leave out the user and password before the host, and those that ClickHouse takes as parameters. */
static char *without_login(const char *url)
{
	g_autoptr(GRegex) login =
		g_regex_new("(?<=://)[^/?#]*@|(?<=[?&])(user|password)=[^&#]*",
			    G_REGEX_RAW, 0, NULL);

	return g_regex_replace_literal(login, url, -1, 0, "", 0, NULL);
}

char *provcap_cursor_default_path(const char *folder, const char *url,
				  const char *kind)
{
	g_autofree char *plain = without_login(url);
	/* Release 1 went by the whole URL. */
	g_autofree char *old = path_for(folder, url, kind);
	char *path = path_for(folder, plain, kind);

	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		rename(old, path);
	return path;
}

static bool load(const char *path, struct provcap_journal_cursor *cursor,
		 GError **error)
{
	struct provcap_journal_position *position = &cursor->position;
	json_auto_t *json = NULL;
	const char *digest;
	json_error_t cause;

	*cursor = (struct provcap_journal_cursor){ 0 };
	if (!g_file_test(path, G_FILE_TEST_EXISTS))
		return true;
	json = json_load_file(path, 0, &cause);
	if (!json ||
	    json_unpack_ex(json, &cause, 0, CURSOR_FORMAT, "segment",
			   &position->segment, "batch", &position->batch,
			   "digest", &digest, "offset", &position->offset))
		return provcap_fail(
			error,
			"%s is not a cursor (%s): remove it to begin at the start of the journal",
			path, cause.text);
	sodium_hex2bin(position->digest, sizeof(position->digest), digest,
		       strlen(digest), NULL, NULL, NULL);
	cursor->replay_from =
		json_integer_value(json_object_get(json, "replay_from"));
	return true;
}

bool provcap_cursor_store(const char *path,
			  const struct provcap_journal_cursor *cursor,
			  GError **error)
{
	const struct provcap_journal_position *position = &cursor->position;
	char digest[2 * sizeof(position->digest) + 1];
	json_auto_t *json = json_pack(
		CURSOR_FORMAT, "segment", position->segment, "batch",
		position->batch, "digest",
		sodium_bin2hex(digest, sizeof(digest), position->digest,
			       sizeof(position->digest)),
		"offset", position->offset);

	if (cursor->replay_from)
		json_object_set_new(
			json, "replay_from",
			json_integer((json_int_t)cursor->replay_from));
	return provcap_cursor_write(path, json, error);
}

bool provcap_cursor_resume(const char *path,
			   struct provcap_journal_cursor *cursor,
			   struct provcap_journal *journal,
			   provcap_journal_warn *warn, GError **error)
{
	/* Find out before anything is sent whether the cursor can be stored. */
	if (!load(path, cursor, error) ||
	    !provcap_cursor_store(path, cursor, error))
		return false;
	if (!cursor->position.segment)
		return true;
	if (provcap_journal_resume(journal, &cursor->position)) {
		provcap_journal_rewind(journal,
				       cursor->replay_from ?:
					       cursor->position.segment);
		return true;
	}
	warn(NULL,
	     "the journal no longer has the last record that was read, because it was replaced or its old segments were removed; records may have been missed; starting from its oldest",
	     false);
	*cursor = (struct provcap_journal_cursor){ 0 };
	return true;
}

bool provcap_cursor_write(const char *path, const json_t *json, GError **error)
{
	g_autofree char *text = json_dumps(json, 0);
	g_autofree char *folder = g_path_get_dirname(path);

	if (g_mkdir_with_parents(folder, 0700))
		return provcap_fail(error,
				    "cannot make %s (%m): give --cursor FILE",
				    folder);
	return g_file_set_contents_full(path, text, -1,
					G_FILE_SET_CONTENTS_CONSISTENT |
						G_FILE_SET_CONTENTS_DURABLE,
					0600, error);
}

// SPDX-License-Identifier: GPL-2.0
/* Applies the usual rules and the operator's patterns, and replaces what they find. */
#include "redact.h"
#include "secrets.h"
#include "util/file.h"

#define PATTERN_FILE_MAX (64 << 10)
/* This bounds the backtracking of an operator's pattern, at each place that it is tried. */
#define PATTERN_LIMIT "(*LIMIT_MATCH=100000)"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct provcap_redactor {
	GPtrArray *rules;
	GPtrArray *patterns;
	union {
		struct provcap_record copy;
		u8 bytes[2 * PROVCAP_RECORD_MAX]; /* it may have derived fields */
	};
};

struct provcap_redactor *provcap_redactor_new(void)
{
	struct provcap_redactor *redactor = g_new(struct provcap_redactor, 1);

	redactor->rules = provcap_secret_rules_new();
	redactor->patterns =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
	return redactor;
}

void provcap_redactor_free(struct provcap_redactor *redactor)
{
	if (!redactor)
		return;
	g_ptr_array_unref(redactor->rules);
	g_ptr_array_unref(redactor->patterns);
	g_free(redactor);
}

bool provcap_redactor_add(struct provcap_redactor *redactor,
			  const char *pattern, GError **error)
{
	g_autofree char *limited = g_strconcat(PATTERN_LIMIT, pattern, NULL);
	g_autoptr(GError) failure = NULL;
	/* It is compiled as it was typed first, so that the message quotes that. */
	g_autoptr(GRegex) typed =
		g_regex_new(pattern, G_REGEX_RAW, 0, &failure);
	GRegex *regex = typed ? g_regex_new(limited, G_REGEX_RAW, 0, &failure) :
				NULL;

	if (!regex)
		return provcap_fail_usage(error, "%s", failure->message);
	g_ptr_array_add(redactor->patterns, regex);
	return true;
}

bool provcap_redactor_load(struct provcap_redactor *redactor, const char *path,
			   GError **error)
{
	size_t size;
	g_autofree char *text =
		provcap_file_read(path, PATTERN_FILE_MAX, &size, error);
	g_auto(GStrv) lines = NULL;

	if (!text)
		return false;
	if (size > PATTERN_FILE_MAX)
		return provcap_fail(error, "%s is larger than 64 KiB", path);
	if (!g_utf8_validate_len(text, size, NULL))
		return provcap_fail(error,
				    "%s is not text in UTF-8: save it as that",
				    path);
	lines = g_strsplit_set(text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ?
					       strlen(BYTE_ORDER_MARK) :
					       0),
			       strchr(text, '\n') ? "\n" : "\r", -1);
	for (int i = 0; lines[i]; i++) {
		const char *line = g_strstrip(lines[i]);

		if (*line && *line != '#' &&
		    !provcap_redactor_add(redactor, line, error)) {
			g_prefix_error(error, "%s:%d: ", path, i + 1);
			return false;
		}
	}
	return true;
}

/* If @pattern gives up, it is not known what it would have masked, so all of @item is. */
static void apply_pattern(const GRegex *pattern, const char *item, bool *secret)
{
	g_autoptr(GMatchInfo) match = NULL;
	g_autoptr(GError) error = NULL;
	int start, end;

	g_regex_match_full(pattern, item, -1, 0, 0, &match, &error);
	while (!error && g_match_info_matches(match)) {
		int group = g_match_info_get_match_count(match) - 1;

		/* The last group that took part stands in for the first, in an alternative. */
		if (g_match_info_fetch_pos(match, 1, &start, &end) &&
		    start >= 0)
			group = 1;
		if (g_match_info_fetch_pos(match, group, &start, &end) &&
		    start >= 0 && end > start)
			memset(secret + start, true, end - start);
		g_match_info_next(match, &error);
	}
	if (error)
		memset(secret, true, strlen(item));
}

GString *provcap_redact_list(const struct provcap_redactor *redactor,
			     const char *list, size_t size, bool is_environment)
{
	g_autoptr(GString) text = g_string_new_len(list, (gssize)size);
	g_autofree bool *secret = g_new0(bool, size + 1);
	struct provcap_words words = { text->str, (int)size, is_environment,
				       secret };
	GString *masked;

	if (!provcap_secrets_find(redactor->rules, &words))
		memset(secret, true, size);
	for (size_t at = 0; at < size; at += strlen(text->str + at) + 1) {
		for (guint i = 0; i < redactor->patterns->len; i++)
			apply_pattern(redactor->patterns->pdata[i],
				      text->str + at, secret + at);
	}
	if (!memchr(secret, true, size))
		return NULL;

	masked = g_string_sized_new(size);
	for (size_t i = 0; i < size; i++) {
		secret[i] = secret[i] && list[i];
		if (!secret[i])
			g_string_append_c(masked, list[i]);
		else if (!i || !secret[i - 1])
			g_string_append(masked, PROVCAP_MASK);
	}
	return masked;
}

/* A mask can be longer than its secret. A list that grows past the largest record is cut. */
const struct provcap_record *
provcap_redact_record(struct provcap_redactor *redactor,
		      const struct provcap_record *record)
{
	size_t spare =
		PROVCAP_RECORD_MAX - MIN(record->size, PROVCAP_RECORD_MAX);
	const struct provcap_field *field;

	if (!provcap_record_find(record, PROVCAP_FIELD_ARGV) &&
	    !provcap_record_find(record, PROVCAP_FIELD_ENVIRONMENT))
		return record;
	memcpy(redactor->bytes, record, record->header_size);
	redactor->copy.size = record->header_size;
	provcap_for_each_field(field, record) {
		const char *value = provcap_field_value(field);
		size_t room = ALIGN((size_t)field->size, PROVCAP_ALIGN) + spare,
		       size;
		g_autoptr(GString) masked = NULL;

		if (field->id == PROVCAP_FIELD_ARGV ||
		    field->id == PROVCAP_FIELD_ENVIRONMENT)
			masked = provcap_redact_list(
				redactor, value, field->size,
				field->id == PROVCAP_FIELD_ENVIRONMENT);
		size = masked ? MIN(masked->len, room) : field->size;
		provcap_record_append(&redactor->copy, field->id,
				      field->flags |
					      (masked && size < masked->len ?
						       PROVCAP_VALUE_TRUNCATED :
						       0),
				      masked ? masked->str : value, size);
		spare = room - ALIGN(size, PROVCAP_ALIGN);
	}
	return &redactor->copy;
}

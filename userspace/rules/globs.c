// SPDX-License-Identifier: GPL-2.0
/* Reads Sigma's wildcards and escapes, and applies the modifiers that transform a value. */
#include "globs.h"

#define GLOBS_MAX 10000
#define GLOB_SIZE_MAX 8192
#define TRANSFORMS_MAX 8

struct transforming {
	const struct provcap_yaml_node *value;
	GHashTable *placeholders;
	const char *name; /* of the modifier */
	const char *
		charset; /* unless NULL, Base64 is to encode the text in this */
	bool has_byte_order_mark;
	GPtrArray *results;
	GError **error;
};

/* A backslash is plain unless a wildcard or another backslash follows it. */
static char *read_wildcards(const char *text)
{
	GString *glob = g_string_new(NULL);

	for (; *text; text++) {
		if (*text == '\\' && text[1] && strchr("*?\\", text[1]))
			g_string_append_c(glob, *++text);
		else if (*text == '*')
			g_string_append_c(glob, PROVCAP_GLOB_ANY);
		else
			g_string_append_c(
				glob, *text == '?' ? PROVCAP_GLOB_ONE : *text);
	}
	return g_string_free(glob, FALSE);
}

/* This takes ownership of @glob. */
static bool add(struct transforming *job, char *glob)
{
	g_ptr_array_add(job->results, glob);
	return (job->results->len <= GLOBS_MAX &&
		strlen(glob) <= GLOB_SIZE_MAX) ||
	       provcap_refuse(
		       job->error, job->value,
		       "a value may stand for %d texts, of %d bytes each",
		       GLOBS_MAX, GLOB_SIZE_MAX);
}

static bool open_ends(struct transforming *job, const char *glob)
{
	return add(job, g_strconcat(*job->name == 's' ? "" : "\xfd", glob,
				    *job->name == 'e' ? "" : "\xfd", NULL));
}

static bool is_in_word(char c)
{
	return g_ascii_isalnum(c) || c == '_';
}

/* Only a dash or slash that begins a word is the sign of an option. */
static bool allow_any_dash(struct transforming *job, const char *glob)
{
	char *result = g_strdup(glob);

	for (size_t i = 0; glob[i]; i++) {
		if (strchr("-/", glob[i]) && is_in_word(glob[i + 1]) &&
		    !(i && is_in_word(glob[i - 1])))
			result[i] = PROVCAP_GLOB_DASH;
	}
	return add(job, result);
}

/* Returns the bytes that are to be encoded, after @shift others, or NULL. */
static GString *bytes_of(struct transforming *job, const char *glob,
			 size_t shift)
{
	g_autofree char *marked = g_strconcat(
		job->has_byte_order_mark ? "\ufeff" : "", glob, NULL);
	g_autofree char *converted = NULL;
	GString *bytes;
	gsize size;

	if (strpbrk(glob, PROVCAP_GLOB_WILDCARDS))
		return provcap_refuse(job->error, job->value,
				      "a wildcard cannot be encoded in Base64");
	converted = g_convert(marked, -1, job->charset ?: "UTF-8", "UTF-8",
			      NULL, &size, NULL);
	if (!converted)
		return provcap_refuse(job->error, job->value,
				      "the value cannot be converted");
	bytes = g_string_new_len("  ", (gssize)shift);
	return g_string_append_len(bytes, converted, (gssize)size);
}

/* At each of three offsets, only the digits that depend on no other byte are kept. */
static bool encode(struct transforming *job, const char *glob)
{
	bool anywhere = !strcmp(job->name, "base64offset");

	for (size_t shift = 0; shift < (anywhere ? 3 : 1); shift++) {
		g_autoptr(GString) bytes = bytes_of(job, glob, shift);
		g_autofree char *digits = NULL;
		size_t first = (8 * shift + 5) / 6, end;

		if (!bytes)
			return false;
		digits = g_base64_encode((guchar *)bytes->str, bytes->len);
		end = anywhere ? 8 * bytes->len / 6 : strlen(digits);
		if (!add(job, g_strndup(digits + first, end - MIN(first, end))))
			return false;
	}
	return true;
}

/* Add each text that @done and @rest stand for. Only @rest may have placeholders. */
/* NOLINTNEXTLINE(misc-no-recursion): a value has at most GLOB_SIZE_MAX bytes */
static bool expand_rest(struct transforming *job, const char *done,
			const char *rest)
{
	g_autoptr(GString) start = g_string_new(done);
	g_autofree char *name = NULL;
	const GPtrArray *values;
	const char *end = NULL;

	for (; *rest && !(*rest == '%' && (end = strchr(rest + 1, '%')));
	     rest++) {
		rest += g_str_has_prefix(rest, "\\%");
		g_string_append_c(start, *rest);
	}
	if (!end || start->len > GLOB_SIZE_MAX)
		return add(job, g_strdup(start->str));
	name = g_strndup(rest + 1, end - rest - 1);
	values = g_hash_table_lookup(job->placeholders, name);
	if (!values)
		return provcap_refuse(
			job->error, job->value,
			"no file gives values for the placeholder %%%.80s%%",
			name);
	for (guint i = 0; i < values->len; i++) {
		g_autofree char *value = read_wildcards(values->pdata[i]);
		g_autofree char *more = g_strconcat(start->str, value, NULL);
		guint before = job->results->len;

		if (!expand_rest(job, more, end + 1))
			return false;
		/* A later placeholder has no values, and so nothing will come of the rest. */
		if (job->results->len == before)
			break;
	}
	return true;
}

static bool expand(struct transforming *job, const char *glob)
{
	return expand_rest(job, "", glob);
}

static const struct transform {
	const char *name;
	bool (*apply)(struct transforming *job, const char *glob);
	const char *charset;
} transforms[] = {
	{ "contains", open_ends, NULL }, { "startswith", open_ends, NULL },
	{ "endswith", open_ends, NULL }, { "windash", allow_any_dash, NULL },
	{ "base64", encode, NULL },	 { "base64offset", encode, NULL },
	{ "expand", expand, NULL },	 { "wide", NULL, "UTF-16LE" },
	{ "utf16", NULL, "UTF-16LE" },	 { "utf16le", NULL, "UTF-16LE" },
	{ "utf16be", NULL, "UTF-16BE" },
};

static const struct transform *transform_named(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(transforms); i++) {
		if (!strcmp(name, transforms[i].name))
			return &transforms[i];
	}
	return NULL;
}

bool provcap_is_transform(const char *name)
{
	return transform_named(name);
}

static bool apply(struct transforming *job, const struct transform *transform)
{
	g_autoptr(GPtrArray) globs = NULL;

	job->name = transform->name;
	if (transform->charset) {
		job->charset = transform->charset;
		job->has_byte_order_mark = !strcmp(job->name, "utf16");
		return true;
	}
	globs = job->results;
	job->results = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < globs->len; i++) {
		if (!transform->apply(job, globs->pdata[i]))
			return false;
	}
	if (transform->apply == encode) {
		job->charset = NULL;
		job->has_byte_order_mark = false;
	}
	return true;
}

GPtrArray *provcap_globs_of(const struct provcap_yaml_node *value,
			    const GPtrArray *names, GHashTable *placeholders,
			    GError **error)
{
	struct transforming job = { .value = value,
				    .placeholders = placeholders,
				    .results = g_ptr_array_new_with_free_func(
					    g_free),
				    .error = error };
	bool good = add(&job, read_wildcards(value->text));

	if (good && names->len > TRANSFORMS_MAX)
		good = provcap_refuse(error, value,
				      "a field may have %d modifiers",
				      TRANSFORMS_MAX);
	for (guint i = 0; good && i < names->len; i++)
		good = apply(&job, transform_named(names->pdata[i]));
	if (good && job.charset)
		good = provcap_refuse(
			error, value,
			"no field holds UTF-16, so base64 or base64offset must follow that modifier");
	if (!good)
		g_clear_pointer(&job.results, g_ptr_array_unref);
	return job.results;
}

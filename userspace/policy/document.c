// SPDX-License-Identifier: GPL-2.0
/*
 * libcyaml does not say on which line a value or a syntax error is, and passes over
 * a second document. So its own parser, libyaml, looks through the text first.
 */
#include <stdlib.h>
#include <yaml.h>

#include "document.h"
#include "util/file.h"

#define FILE_SIZE_MAX (8 << 20)
#define DEPTH_MAX 3
#define WORDS_MAX (PROVCAP_RULES_MAX + 256)

struct word {
	char *text;
	size_t line;
	int depth;
};

struct survey {
	struct provcap_document *document;
	int depth;
	int documents;
};

static void clear_word(void *word)
{
	g_free(((struct word *)word)->text);
}

static const struct word *word_at(const struct provcap_document *document,
				  guint index)
{
	return &g_array_index(document->words, struct word, index);
}

/* The line of @word under the top-level @key or, if it is not there, of @key. */
size_t provcap_document_line(const struct provcap_document *document,
			     const char *key, const char *word)
{
	size_t key_line = 0;

	for (guint i = 0; i < document->words->len; i++) {
		const struct word *next = word_at(document, i);

		if (key_line && !strcmp(next->text, word))
			return next->line;
		if (!key_line && next->depth == 1 && !strcmp(next->text, key))
			key_line = next->line;
	}
	return key_line;
}

/* What is wrong with @event, or NULL. */
static const char *take(struct survey *survey, const yaml_event_t *event)
{
	const char *text = (const char *)event->data.scalar.value;
	struct word word = { NULL, event->start_mark.line + 1, survey->depth };

	switch (event->type) {
	case YAML_DOCUMENT_START_EVENT:
		survey->documents++;
		return NULL;
	case YAML_SEQUENCE_START_EVENT:
	case YAML_MAPPING_START_EVENT:
		if (++survey->depth > DEPTH_MAX)
			return "this is nested more deeply than any key of a policy";
		break;
	case YAML_SEQUENCE_END_EVENT:
	case YAML_MAPPING_END_EVENT:
		survey->depth--;
		return NULL;
	case YAML_SCALAR_EVENT:
		if (strlen(text) != event->data.scalar.length)
			return "a name cannot hold a NUL";
		if (!*text && !survey->depth)
			return NULL;
		word.text = g_strdup(text);
		g_array_append_val(survey->document->words, word);
		if (survey->document->words->len > WORDS_MAX)
			return "there can be at most 16384 rules";
		break;
	default:
		return NULL;
	}
	return survey->documents > 1 ?
		       "a second document starts here, and a policy is one: remove the ---" :
		       NULL;
}

static bool fail_to_parse(const struct provcap_document *document,
			  const yaml_parser_t *parser, const char *text,
			  GError **error)
{
	size_t line = parser->problem_mark.line + 1;

	if (parser->error == YAML_READER_ERROR) {
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += text[i] == '\n';
		return provcap_fail(error, "%s:%zu: %s: save the file as UTF-8",
				    document->path, line, parser->problem);
	}
	return provcap_fail(
		error, "%s:%zu: not YAML: %s%s", document->path, line,
		parser->problem ?: "out of memory",
		strchr(text, '\t') ?
			" (YAML is indented with spaces, not tabs)" :
			"");
}

static bool survey_text(struct provcap_document *document, const char *text,
			size_t size, GError **error)
{
	struct survey survey = { .document = document };
	bool good = true, more = true;
	yaml_parser_t parser;
	yaml_event_t event;
	const char *fault;

	if (!yaml_parser_initialize(&parser))
		g_error("out of memory");
	yaml_parser_set_input_string(&parser, (const void *)text, size);
	while (good && more) {
		if (!yaml_parser_parse(&parser, &event)) {
			good = fail_to_parse(document, &parser, text, error);
			break;
		}
		fault = take(&survey, &event);
		if (fault)
			good = provcap_fail(error, "%s:%zu: %s", document->path,
					    event.start_mark.line + 1, fault);
		more = event.type != YAML_STREAM_END_EVENT;
		yaml_event_delete(&event);
	}
	yaml_parser_delete(&parser);
	return good;
}

static G_GNUC_PRINTF(3, 0) void keep_log(cyaml_log_t level, void *log,
					 const char *format, va_list arguments)
{
	g_string_append_vprintf(log, format, arguments);
}

/* The first group of the first match, or NULL. */
static char *capture(const char *log, const char *pattern)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;

	return g_regex_match(regex, log, 0, &match) ?
		       g_match_info_fetch(match, 1) :
		       NULL;
}

/* For a bad key, libcyaml gives the line of whatever came before it. */
static size_t line_of_key(const struct provcap_document *document,
			  const char *key, size_t from, bool last)
{
	size_t line = 0;

	for (guint i = 0; i < document->words->len && (last || !line); i++) {
		const struct word *word = word_at(document, i);

		if (word->line >= from && !strcmp(word->text, key))
			line = word->line;
	}
	return line ?: from;
}

static bool fail_to_load(const struct provcap_document *document,
			 const char *log, cyaml_err_t failure, GError **error)
{
	g_autofree char *number = capture(log, "\\(line: (\\d+)");
	g_autofree char *unknown = capture(log, "Unexpected key: (.*)");
	g_autofree char *repeated = capture(log, "already seen: (.*)");
	g_autofree char *form = capture(log, "Expecting (\\w+)");
	size_t line = number ? strtoul(number, NULL, 10) : 1;

	if (unknown)
		return provcap_fail(
			error,
			"%s:%zu: unknown key '%s': see provcap-policy(5)",
			document->path,
			line_of_key(document, unknown, line, false), unknown);
	if (repeated)
		return provcap_fail(
			error,
			"%s:%zu: the key '%s' is given twice: merge the two",
			document->path,
			line_of_key(document, repeated, line, true), repeated);
	if (form)
		return provcap_fail(error, "%s:%zu: expected %s",
				    document->path, line,
				    !strcmp(form, "SEQUENCE") ?
					    "a list, such as [a, b]" :
				    !strcmp(form, "MAPPING") ?
					    "keys, each as 'key: value'" :
					    "a single value");
	return provcap_fail(error, "%s:%zu: %s", document->path, line,
			    cyaml_strerror(failure));
}

bool provcap_document_open(struct provcap_document *document, const char *path,
			   GError **error)
{
	g_autoptr(GString) log = g_string_new(NULL);
	const cyaml_config_t config = { .log_fn = keep_log,
					.log_ctx = log,
					.log_level = CYAML_LOG_ERROR,
					.mem_fn = cyaml_mem };
	size_t size;
	g_autofree char *text =
		provcap_file_read(path, FILE_SIZE_MAX, &size, error);
	cyaml_err_t failure;

	*document = (struct provcap_document){
		.path = path,
		.words = g_array_new(FALSE, FALSE, sizeof(struct word)),
	};
	g_array_set_clear_func(document->words, clear_word);
	if (text && size > FILE_SIZE_MAX)
		return provcap_fail(
			error, "%s: a policy can have at most 8 MiB", path);
	if (!text || !survey_text(document, text, size, error))
		return false;

	failure = cyaml_load_data((const u8 *)text, size, &config,
				  provcap_policy_schema(),
				  (void **)&document->top, NULL);
	return !failure || fail_to_load(document, log->str, failure, error);
}

void provcap_document_close(struct provcap_document *document)
{
	cyaml_free(&(cyaml_config_t){ .mem_fn = cyaml_mem },
		   provcap_policy_schema(), document->top, 0);
	g_array_unref(document->words);
}

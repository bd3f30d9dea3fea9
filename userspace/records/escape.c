// SPDX-License-Identifier: GPL-2.0
/* Escapes untrusted names for a terminal, and converts them to JSON. */
#include <string.h>

#include "escape.h"

/*
 * Returns a new string in which backslashes, and all bytes that are not part of
 * a printable UTF-8 character, are escaped.
 */
char *provcap_escape_for_terminal(const char *bytes, size_t size)
{
	GString *text = g_string_sized_new(size);
	const char *end = bytes + size;

	while (bytes < end) {
		gunichar character =
			g_utf8_get_char_validated(bytes, end - bytes);

		if (character == '\\') {
			g_string_append(text, "\\\\");
			bytes++;
		} else if (g_unichar_validate(character) &&
			   g_unichar_isprint(character)) {
			g_string_append_unichar(text, character);
			bytes = g_utf8_next_char(bytes);
		} else {
			g_string_append_printf(text, "\\x%02x",
					       (guchar)*bytes++);
		}
	}
	return g_string_free(text, FALSE);
}

/*
 * Returns @bytes as a JSON string. JSON holds only Unicode, so bytes that are
 * not valid UTF-8 become U+FFFD.
 */
json_t *provcap_json_name(const char *bytes, size_t size)
{
	json_t *exact = json_stringn(bytes, size);
	g_autofree char *valid = NULL;

	if (exact)
		return exact;
	valid = g_utf8_make_valid(bytes, (gssize)size);
	return json_string(valid);
}

/* Set "@key_base64" to the exact bytes. */
void provcap_json_set_base64(json_t *object, const char *key, const char *bytes,
			     size_t size)
{
	g_autofree char *exact_key = g_strconcat(key, "_base64", NULL);
	g_autofree char *exact = g_base64_encode((const guchar *)bytes, size);

	json_object_set_new(object, exact_key, json_string(exact));
}

/*
 * Set @key to the name in @bytes. If that is not valid UTF-8, also set
 * "@key_base64" to the exact bytes.
 */
void provcap_json_set_name(json_t *object, const char *key, const char *bytes,
			   size_t size)
{
	json_object_set_new(object, key, provcap_json_name(bytes, size));
	if (!g_utf8_validate_len(bytes, size, NULL))
		provcap_json_set_base64(object, key, bytes, size);
}

/* As provcap_json_set_name(), for a string. If that is NULL, the key is left out. */
void provcap_json_set_text(json_t *object, const char *key, const char *text)
{
	if (text)
		provcap_json_set_name(object, key, text, strlen(text));
}

json_t *provcap_json_container(const struct provcap_container *container)
{
	g_autofree char *outer = provcap_container_outer_id(container);
	json_t *object = json_object();

	for (int i = 0; i < PROVCAP_CONTAINER_DETAILS; i++) {
		const char *detail = provcap_container_detail(container, i);

		if (detail && i == PROVCAP_CONTAINER_LABELS)
			json_object_set_new(object, "labels",
					    json_loads(detail, 0, NULL));
		else if (detail)
			provcap_json_set_name(
				object,
				provcap_field_info(provcap_container_field(i))
					->key,
				detail, strlen(detail));
	}
	if (outer)
		provcap_json_set_name(
			object,
			provcap_field_info(PROVCAP_FIELD_CONTAINER_OUTER)->key,
			outer, strlen(outer));
	return object;
}

/* Print @value as one line of ASCII, and release it. */
void provcap_json_print(FILE *out, json_t *value)
{
	json_dumpf(value, out, JSON_COMPACT | JSON_ENSURE_ASCII);
	fputc('\n', out);
	json_decref(value);
}

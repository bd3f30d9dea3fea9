/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the functions that make names safe to print. A path or an argument
 * can hold any bytes that a user chose.
 */
#ifndef PROVCAP_ESCAPE_H
#define PROVCAP_ESCAPE_H

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

#include "containers.h"

char *provcap_escape_for_terminal(const char *bytes, size_t size);

void provcap_json_set_name(json_t *object, const char *key, const char *bytes,
			   size_t size);
void provcap_json_set_text(json_t *object, const char *key, const char *text);
json_t *provcap_json_name(const char *bytes, size_t size);
void provcap_json_set_base64(json_t *object, const char *key, const char *bytes,
			     size_t size);
json_t *provcap_json_container(const struct provcap_container *container);
void provcap_json_print(FILE *out, json_t *value);

#endif

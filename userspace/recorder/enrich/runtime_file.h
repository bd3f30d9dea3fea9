/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the files of a container runtime are read. @owner is the user
 * that the runtime runs as, which is 0 unless it is rootless.
 */
#ifndef PROVCAP_RUNTIME_FILE_H
#define PROVCAP_RUNTIME_FILE_H

#include <glib.h>
#include <jansson.h>
#include <sys/types.h>

char *provcap_runtime_read(uid_t owner, const char *path);
json_t *provcap_runtime_load(uid_t owner, const char *path_format, ...)
	G_GNUC_PRINTF(2, 3);

static inline const char *provcap_string_at(const json_t *object,
					    const char *key)
{
	return json_string_value(json_object_get(object, key));
}

#endif

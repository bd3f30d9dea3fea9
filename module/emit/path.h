/* SPDX-License-Identifier: GPL-2.0 */
/* The real path of a file, as text. */
#ifndef PROVCAP_PATH_H
#define PROVCAP_PATH_H

#include <linux/limits.h>
#include <linux/path.h>
#include <linux/types.h>

/* The longest path, with the " (deleted)" that d_path() may add. */
#define PROVCAP_PATH_ROOM (PATH_MAX + 16)

struct provcap_text {
	const char *bytes;
	u32 size;
	u16 flags; /* PROVCAP_VALUE_* */
};

struct provcap_text provcap_path_print(const struct path *path, char *buffer);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the path of a file is printed as text. */
#ifndef PROVCAP_PATH_H
#define PROVCAP_PATH_H

#include <linux/limits.h>
#include <linux/path.h>
#include <linux/types.h>

/* Room for the longest path, with the " (deleted)" that d_dname() may append. */
#define PROVCAP_PATH_ROOM (PATH_MAX + 16)

struct provcap_text {
	const char *bytes;
	u32 size;
	u16 flags; /* PROVCAP_VALUE_* */
};

struct provcap_text provcap_path_print(const struct path *path, char *buffer);
struct provcap_text provcap_path_find_on_host(const struct path *path,
					      const char *name,
					      struct provcap_text *text,
					      char *buffer, size_t size);
struct provcap_text provcap_location_print(struct dentry *dentry,
					   const char *name, char *buffer,
					   size_t size);

#endif

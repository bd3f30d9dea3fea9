/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the path of the open file that a thread has just used. A program seldom does anything
 * between opening a file and reading, writing or mapping it, so those records can copy the path
 * of the first.
 *
 * A kept path lasts until the next tick, or until anything is renamed. If a mount is moved within
 * that time, a record can have the path by which the file was opened. These functions need task
 * context, with preemption off.
 */
#ifndef PROVCAP_RECENT_PATH_H
#define PROVCAP_RECENT_PATH_H

#include "path.h"

struct provcap_recent_path {
	struct provcap_text text;
	struct provcap_text host; /* see provcap_path_find_on_host() */
};

/*
 * A thread often has one file open to read and another to write, and @writes says which this is.
 * Returns NULL if its path is not kept. The caller must then print it, and offer the result.
 */
const struct provcap_recent_path *
provcap_recent_path_find(const struct path *path, bool writes);
void provcap_recent_path_offer(const struct path *path, bool writes,
			       const struct provcap_recent_path *printed);

#endif

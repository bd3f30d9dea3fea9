/* SPDX-License-Identifier: GPL-2.0 */
/* Reads files that hold one word, such as a key or a token. */
#ifndef PROVCAP_SECRET_H
#define PROVCAP_SECRET_H

#include "error.h"

/*
 * Returns the word without the byte order mark, spaces and line ends that editors
 * put around it. Fails unless what remains is printable ASCII with no spaces.
 */
char *provcap_secret_read(const char *path, GError **error);
/* The same for USER:PASSWORD on one line, which may have spaces and any UTF-8 within it. */
char *provcap_login_read(const char *path, GError **error);

#endif

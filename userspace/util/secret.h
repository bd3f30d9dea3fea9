/* SPDX-License-Identifier: GPL-2.0 */
/* Files that hold one word, such as a key or a token. */
#ifndef PROVCAP_SECRET_H
#define PROVCAP_SECRET_H

#include "error.h"

char *provcap_secret_read(const char *path, GError **error);

#endif

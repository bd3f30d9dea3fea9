/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the listing of the sockets that are open when recording starts. */
#ifndef PROVCAP_SOCKETS_H
#define PROVCAP_SOCKETS_H

#include "records/entry.h"
#include "util/error.h"

/*
 * Append a socket.present annotation to @records for each TCP, UDP and unix
 * socket of @processes, an array of struct provcap_process. After an error,
 * @records is still valid, but may lack some sockets.
 */
bool provcap_sockets_describe(const GArray *processes, GPtrArray *records,
			      GError **error);

#endif

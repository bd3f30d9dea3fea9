/* SPDX-License-Identifier: GPL-2.0 */
/* The sockets that processes already have when recording starts. */
#ifndef PROVCAP_SOCKETS_H
#define PROVCAP_SOCKETS_H

#include "records/entry.h"
#include "util/error.h"

/*
 * Append a socket.present record to @records for each TCP, UDP and unix socket of
 * @processes, an array of struct provcap_process. After an error the list is only
 * incomplete.
 */
bool provcap_sockets_describe(const GArray *processes, GPtrArray *records,
			      GError **error);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Which steps of a trace are so alike that one line can stand for them all. */
#ifndef PROVCAP_SHAPE_H
#define PROVCAP_SHAPE_H

#include "trace/trace.h"

GHashTable *provcap_shape_protect(const struct provcap_trace *trace);
char *provcap_shape_of(const struct provcap_vertex *vertex);

#endif

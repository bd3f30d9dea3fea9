/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a trace command that is the same for journals and for a fleet's store. */
#ifndef PROVCAP_CLI_INQUIRY_H
#define PROVCAP_CLI_INQUIRY_H

#include "command.h"
#include "export/printer.h"
#include "trace/trace.h"

#define TARGET_DETAILS                                                                        \
	"TARGET is a path, pid:N, ip:ADDR[:PORT], ip:CIDR, dns:NAME, session:N, user:NAME,\n" \
	"sha256:HASH, container:NAME[:PATH] or id:NODE. Text and pictures mask secrets.\n"

extern const GOptionEntry inquiry_options[];

struct inquiry {
	enum provcap_format format;
	struct provcap_trace_query query; /* the caller sets its graphs */
	struct provcap_redactor *redactor;
	char **folders; /* of their journals, or NULL */
	/*
	 * Returns whether the graphs have given true answers so far. If not, it sets the error, and
	 * nothing is printed.
	 */
	bool (*check)(struct inquiry *inquiry, GError **error);
};

/* Fill in @inquiry from the options. Returns false after a usage error. */
bool prepare_inquiry(struct inquiry *inquiry, GError **error);
void answer_inquiry(struct inquiry *inquiry, GError **error);

#endif

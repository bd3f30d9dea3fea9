/* SPDX-License-Identifier: GPL-2.0 */
/* A card is the part of a page that gives the details of one step, or lists a folded box. */
#ifndef PROVCAP_CARDS_H
#define PROVCAP_CARDS_H

#include <stdio.h>

#include "view.h"

/* As fprintf(), but every argument is escaped for HTML. */
#define provcap_print_markup(out, ...)                        \
	do {                                                  \
		g_autofree char *markup_ =                    \
			g_markup_printf_escaped(__VA_ARGS__); \
                                                              \
		fputs(markup_, out);                          \
	} while (0)

/* The card of an item has the id "b" and its index. */
void provcap_view_print_cards(FILE *out, const struct provcap_view *view);

#endif

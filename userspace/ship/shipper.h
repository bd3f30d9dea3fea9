/* SPDX-License-Identifier: GPL-2.0 */
/* Ships a journal, posting each record until the collector acknowledges it. */
#ifndef PROVCAP_SHIPPER_H
#define PROVCAP_SHIPPER_H

#include "collector.h"
#include "export/printer.h"
#include "journal/journal.h"

struct provcap_shipment {
	const char *folder;
	const char *cursor_path;
	enum provcap_format format;
	const struct provcap_protocol *protocol;
	struct provcap_selection
		*selection; /* the shipper takes ownership of it */
	struct provcap_redactor *redactor; /* or NULL */
	bool once; /* end when caught up */
	struct provcap_collector *collector;
	provcap_journal_warn *warn;
};

/*
 * Ships from the cursor onwards. With @shipment->once it returns when it has caught
 * up. Otherwise it follows the journal, and returns only with an error.
 */
bool provcap_ship(const struct provcap_shipment *shipment, GError **error);
enum provcap_delivery
provcap_shipment_post(const struct provcap_shipment *shipment,
		      const char *items, size_t size, GError **error);

#endif

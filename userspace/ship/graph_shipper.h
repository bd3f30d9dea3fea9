/* SPDX-License-Identifier: GPL-2.0 */
/* Ships the graph of a journal to a fleet's store. */
#ifndef PROVCAP_GRAPH_SHIPPER_H
#define PROVCAP_GRAPH_SHIPPER_H

#include "shipper.h"

/* As provcap_ship(). @role is that of the host, or NULL for the one that its name suggests. */
bool provcap_ship_graph(const struct provcap_shipment *shipment,
			const char *role, GError **error);

#endif

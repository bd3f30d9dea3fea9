// SPDX-License-Identifier: GPL-2.0
/* Runs the detector, and posts each alert by itself. The cursor moves only after that. */
#include <stdlib.h>

#include "alert_shipper.h"

/* An alert that comes again with a higher count is another item. */
static bool post(const struct provcap_shipment *shipment,
		 const struct provcap_alert *alert, GError **error)
{
	g_autofree char *id =
		g_strdup_printf("%s-%llu", alert->id, alert->count);
	g_autofree char *line = provcap_alert_line(alert), *text = NULL;
	json_auto_t *rule = provcap_rule_json(alert->rule);
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		g_error("out of memory");
	fputs(shipment->protocol->separator, out);
	shipment->protocol->print(out, &(struct provcap_ship_item){
					       line, alert->record, rule, id,
					       alert->host, alert->last_time });
	fclose(out);
	return provcap_shipment_post(shipment, text, size, error) ==
	       PROVCAP_DELIVERED;
}

static bool give(const struct provcap_detection *detection,
		 const GPtrArray *alerts, GError **error)
{
	for (guint i = 0; i < alerts->len; i++) {
		if (!post(detection->context, alerts->pdata[i], error))
			return false;
	}
	return true;
}

bool provcap_ship_alerts(const struct provcap_shipment *shipment,
			 struct provcap_detection *detection, GError **error)
{
	detection->folder = shipment->folder;
	detection->format = shipment->format;
	detection->follows = !shipment->once;
	detection->cursor_path = shipment->cursor_path;
	detection->redactor = shipment->redactor;
	detection->give = give;
	detection->context = shipment;
	return provcap_detect(detection, error);
}

/* SPDX-License-Identifier: GPL-2.0 */
/* Ships the alerts of a journal, and none of its other records. */
#ifndef PROVCAP_ALERT_SHIPPER_H
#define PROVCAP_ALERT_SHIPPER_H

#include "detect/detector.h"
#include "shipper.h"

/* The caller has set the rules of @detection, their least level and how it warns. */
bool provcap_ship_alerts(const struct provcap_shipment *shipment,
			 struct provcap_detection *detection, GError **error);

#endif

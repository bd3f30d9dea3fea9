/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A chain is one path of a story on one line, in the order in which things happened:
 *
 *   02:26:17 198.51.100.66 → nginx → php-fpm8.2 → /var/www/avatar.php → dash
 */
#ifndef PROVCAP_DETECT_CHAINS_H
#define PROVCAP_DETECT_CHAINS_H

#include "stories.h"

/*
 * Add to @chains the one for @first, unless that is NULL, and then a few for other peers. Without
 * any party, add the story's longest. Each is new, and is escaped for a terminal.
 */
void provcap_chains_add(GPtrArray *chains,
			const struct provcap_telling *telling,
			const struct provcap_party *first, u64 alert_time);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Saves an object that has no pointers as a GVariant of type "ay", and reads it back. */
#ifndef PROVCAP_VARIANT_H
#define PROVCAP_VARIANT_H

#include <glib.h>
#include <stdbool.h>

/* Gives a floating value with the bytes of @object. */
#define provcap_variant_of(object)                                \
	g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, &(object), \
				  sizeof(object), 1)

/* Gives false, and leaves @object as it is, if @variant has another size. */
#define provcap_variant_copy(variant, object)             \
	(g_variant_get_size(variant) == sizeof(object) && \
	 (g_variant_store(variant, &(object)), true))

#endif

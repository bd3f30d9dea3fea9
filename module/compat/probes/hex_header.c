// SPDX-License-Identifier: GPL-2.0
/* Detects <linux/hex.h>, which declares bin2hex() since Linux 6.4. */
#include <linux/hex.h>

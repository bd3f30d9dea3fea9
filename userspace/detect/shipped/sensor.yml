# SPDX-License-Identifier: GPL-2.0
# Rules on the sensor itself. They are used with any other rules.
---
title: Records were lost
name: sensor_loss
id: 3b75767d-9073-4bbd-bf34-97527cdf99e7
description: >-
    Whatever happened in the lost records can raise no alert.
author: provcap
level: high
logsource: {product: linux, category: sensor}
detection:
    gone:
        Problem: [lost, damaged]
    condition: gone
---
title: The sensor cannot see
name: sensor_blind
id: baaf2a7d-bff7-4bdb-b02c-b6fd7b593895
description: >-
    The module or the recorder is not running, or was not, or the hooks do not fire.
author: provcap
level: high
tags: [attack.defense-evasion, attack.t1562.001]
logsource: {product: linux, category: sensor}
detection:
    blind:
        Problem: [blind, silent, restarted]
    condition: blind
---
title: The sensor sees only a part
name: sensor_limited
id: 62fccc20-4eab-4456-ac64-619293e20001
description: >-
    A policy, the kernel or a limit of the detector hides some events.
author: provcap
level: medium
logsource: {product: linux, category: sensor}
detection:
    partial:
        Problem: [hidden, missing_sites, overloaded]
    condition: partial

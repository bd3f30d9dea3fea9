# SPDX-License-Identifier: GPL-2.0
title: look
name: look
logsource: {product: linux, category: process_creation}
detection:
    tool: {Image|endswith: [/id, /who, /uname]}
    condition: tool
---
title: fetch
id: 0b0f3a52-0000-4000-8000-000000000001
logsource: {product: linux, category: process_creation}
detection:
    tool: {Image|endswith: /curl}
    condition: tool
---
title: three looks
name: looks
correlation: {type: event_count, rules: [look], group-by: [User], timespan: 1m, condition: {gte: 3}}
---
title: two tools
correlation:
    type: value_count
    rules: [look]
    group-by: [User]
    timespan: 60s
    condition: {field: Image, gt: 1}
---
title: one look alone
correlation: {type: event_count, rules: [look], group-by: [User], timespan: 1m, condition: {eq: 1}}
---
title: together
correlation:
    type: temporal
    rules: [look, 0b0f3a52-0000-4000-8000-000000000001]
    group-by: [person]
    aliases:
        person: {look: UserId, 0b0f3a52-0000-4000-8000-000000000001: LogonId}
    timespan: 1m
---
title: looks and then a fetch
correlation:
    type: temporal_ordered
    rules: [looks, 0b0f3a52-0000-4000-8000-000000000001]
    group-by: [User]
    timespan: 1m

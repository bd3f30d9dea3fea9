# SPDX-License-Identifier: GPL-2.0
# Rules on what a service does for a request.
---
title: A service ran a shell command for a request
name: service_command
id: bf9c3778-2ac4-4224-8a11-7db8d80dfeb4
description: >-
    A service started a shell with a command line or with no script, as it does for a web shell or
    an injected command.
author: provcap
level: high
tags: [attack.execution, attack.t1505.003]
logsource: {product: linux, category: process_creation}
detection:
    shell:
        Image|endswith|expand: '%Shells%'
        ServiceImage|exists: true
        OriginKind: request
    command:
        CommandLine|re|s: '^\S*( --?[a-z]+)*( -[a-z]*c .*)?$'
        ParentImage|fieldref: ServiceImage
    launcher:
        ServiceImage|endswith|expand: '%Launchers%'
    condition: shell and command and not launcher
---
title: A service ran a shell script for a request
name: service_script
id: af7669e2-c949-46e8-a27f-eaf2af7d91e9
description: >-
    A service started a shell on a script. A CGI server does that all day, and needs an exception.
author: provcap
level: low
tags: [attack.execution, attack.t1059.004]
logsource: {product: linux, category: process_creation}
detection:
    shell:
        Image|endswith|expand: '%Shells%'
        ParentImage|fieldref: ServiceImage
        CommandLine|re: '^\S* [^-]'
        OriginKind: request
    launcher:
        ServiceImage|endswith|expand: '%Launchers%'
    condition: shell and not launcher
---
title: A request led to a tool that intruders use
name: service_tool
id: fa9476da-2d19-460e-9ab6-0636e38a0f96
description: >-
    Something that a service had started for a request ran a tool that looks around or moves data.
author: provcap
level: medium
tags: [attack.discovery, attack.t1033]
logsource: {product: linux, category: process_creation}
detection:
    tool:
        ServiceImage|exists: true
        Image|endswith: [/curl, /wget, /nc, /ncat, /socat, /nmap, /id, /whoami, /crontab, /sudo, /ssh]
        OriginKind: request
    launcher:
        ServiceImage|endswith|expand: '%Launchers%'
    condition: tool and not launcher
---
title: Access to a file was refused
name: refusal
id: 27d27e4d-f51a-4011-bb88-d949ed8fa4ac
description: >-
    The kernel refused a process access to a file. This only feeds the next rule.
author: provcap
level: informational
logsource: {product: linux, category: record}
detection:
    refused:
        type: access.denied
        file.path|exists: true
    routine:
        file.path|startswith: [/proc/, /sys/]
    condition: refused and not routine
---
title: One user was refused many files
name: many_refusals
id: 292a99b4-6f3d-445d-8979-e7e29e3a964c
description: >-
    A user was refused twenty different files within a minute, as happens in a search for secrets.
author: provcap
level: low
tags: [attack.discovery, attack.t1083]
correlation:
    type: value_count
    rules: [refusal]
    group-by: [UserId]
    timespan: 1m
    condition: {field: file.path, gte: 20}

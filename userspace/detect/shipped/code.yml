# SPDX-License-Identifier: GPL-2.0
# Rules on where the code that runs has come from.
---
title: Code that a client had sent was run
name: request_code
id: 0b42b734-3a2b-4ede-866b-581aca6a1a75
description: >-
    A service stored what a client had sent, and that was then run or loaded as a library.
author: provcap
level: high
tags: [attack.execution, attack.t1505.003]
logsource: {product: linux, category: code_execution}
detection:
    sent:
        Method: [program, script, library]
        OriginKind: request
        OriginIsData: true
    condition: sent
---
title: Code that a container had written ran on the host
name: container_code
id: 86d455f7-222b-48ca-99c5-5de4edc0280e
description: >-
    A process outside any container ran or loaded a file that a container had written.
author: provcap
level: high
tags: [attack.privilege-escalation, attack.t1611]
logsource: {product: linux, category: code_execution}
detection:
    escaped:
        ContainerId: null
        Method: [program, script, library]
        OriginKind: container
        OriginIsData: true
    condition: escaped
---
title: Downloaded code was run
name: downloaded_code
id: 28ff5295-1225-45d8-96f5-ac359f4275ad
description: >-
    A program, script or library came from a server, and not through a package manager or git.
author: provcap
level: medium
tags: [attack.command-and-control, attack.t1105]
logsource: {product: linux, category: code_execution}
detection:
    downloaded:
        Method: [program, script, library]
        OriginKind: download
        OriginIsData: true
    managed:
        OriginImage|expand: '%Fetchers%'
    condition: downloaded and not managed
---
title: A download was piped into an interpreter
name: piped_download
id: 1ca08748-7633-401d-bfba-092db2bcf931
description: >-
    A shell or another interpreter ran what a server had sent, and no file was kept of it.
author: provcap
level: medium
tags: [attack.execution, attack.t1059.004]
logsource: {product: linux, category: code_execution}
detection:
    piped:
        Method: pipe
        OriginKind: download
        OriginIsData: true
    condition: piped
---
title: A shell took its commands from a connection
name: network_shell
id: 7753a315-8ac8-4db7-bb6f-a0986cc257de
description: >-
    A shell with no script read from a TCP connection, as a reverse shell does.
author: provcap
level: high
tags: [attack.execution, attack.t1059.004]
logsource: {product: linux, category: code_execution}
detection:
    connected:
        Method: socket
    condition: connected
---
title: A program was run from memory
name: memory_program
id: d0b9e98d-071d-4600-b51f-5ea8b26682f5
description: >-
    The program has no file on any disk. Container runtimes do this with their own code.
author: provcap
level: high
tags: [attack.defense-evasion, attack.t1620]
logsource: {product: linux, category: process_creation}
detection:
    memory:
        Image|startswith: '/memfd:'
    runtime:
        ParentImage|endswith: [/runc, /crun, /conmon, /containerd-shim-runc-v2, /podman, /lxc-attach]
    condition: memory and not runtime
---
title: A downloaded file was compiled
name: downloaded_source
id: 44b446be-1d9f-4746-85ab-1c2f0b05f8f6
description: >-
    A compiler read a header or source file that came from a server, and not through a package
    manager or git.
author: provcap
level: low
tags: [attack.initial-access, attack.t1195]
logsource: {product: linux, category: file_access}
detection:
    compiled:
        Image|endswith: [/cc1, /cc1plus, /clang, /rustc]
        TargetFilename|endswith: [.c, .h, .cc, .cpp, .hpp, .rs]
        OriginKind: download
        OriginIsData: true
    managed:
        OriginImage|expand: '%Fetchers%'
    condition: compiled and not managed
---
title: A kernel module was loaded from an unusual place
name: stray_module
id: 7243186f-90be-4627-b142-39f00ddf9a05
description: >-
    insmod or modprobe read a module that is not in the kernel's own folders.
author: provcap
level: medium
tags: [attack.persistence, attack.t1547.006]
logsource: {product: linux, category: file_access}
detection:
    module:
        Image|endswith: [/insmod, /modprobe]
        TargetFilename|endswith: [.ko, .ko.xz, .ko.zst, .ko.gz]
    installed:
        TargetFilename|startswith: [/lib/modules/, /var/tmp/mkinitramfs_]
    condition: module and not installed

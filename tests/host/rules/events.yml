# SPDX-License-Identifier: GPL-2.0
# Rules that match often in the recorded journals, for comparing two evaluators.
title: A shell by any of its names
id: shell
logsource: {product: linux, category: process_creation}
detection:
    shell: {Image|endswith: /SH}
    script: {CommandLine|re: '^\S+ /'}
    quiet: {ParentCommandLine|contains|all: [app.py, threads]}
    condition: shell and (script or not quiet)
---
title: A script, and what it starts
id: script
logsource: {product: linux, category: process_creation}
detection:
    is_script: {Image|endswith: .postinst}
    is_child: {ParentImage: '/srv/*/tool.post?nst'}
    condition: 1 of is_*
---
title: Tools as root in a login
id: root
logsource: {product: linux, category: process_creation}
detection:
    who: {User: root}
    where:
        - CurrentDirectory|startswith: /home/
        - CommandLine|windash|contains: ' /u '
    not_roots: {LogonId: 0}
    condition: all of wh* and not not_roots
---
title: New files
id: files
logsource: {product: linux, category: file_event}
detection:
    new: {TargetFilename|startswith: [/etc/, /srv/out/]}
    _tool: {Image|endswith: /dpkg}
    condition: all of them and not _tool
---
title: Connections
id: connections
logsource: {product: linux, category: network_connection}
detection:
    out: {Initiated: true, DestinationIp|cidr: 203.0.113.0/24, DestinationPort|gte: 1024}
    in: {Initiated: 'false', DestinationPort: 22, SourceIp|startswith: '198.'}
    condition: [out, in]
---
title: Audit records
id: audit
logsource: {product: linux, service: auditd}
detection:
    arguments: {type: EXECVE, a0: sudo, a2|exists: true}
    words: {'|all': [curl, '8080']}
    exec: {type: EXECVE}
    removed: {type: PATH, nametype: DELETE, name|contains: /etc/}
    opened: {type: PATH, name: [/etc/shadow, /etc/os-*]}
    call: {type: SYSCALL, SYSCALL: [execve, fchmod], euid: 33}
    condition: arguments or words and exec or removed or opened or call

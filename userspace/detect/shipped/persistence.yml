# SPDX-License-Identifier: GPL-2.0
# Rules on the files by which an intruder comes back.
---
title: A request wrote a file that gives persistence
name: request_persistence
id: 699e7c11-17b1-4eb2-b6d9-ea7eb445a813
description: >-
    A request to a service led to a change of a crontab, a unit, a startup file, an account or a
    key.
author: provcap
level: high
tags: [attack.persistence, attack.t1053.003, attack.t1098.004]
logsource: {product: linux, category: file_write}
detection:
    written:
        TargetFilename|expand: '%Persistence%'
        OriginKind: request
    condition: written
---
title: A container wrote one of the host's files that give persistence
name: container_persistence
id: cfafad12-fb1a-4b82-8e80-684378700246
description: >-
    A process in a container changed a crontab, a unit, a startup file, an account or a key of the
    host.
author: provcap
level: high
tags: [attack.privilege-escalation, attack.t1611]
logsource: {product: linux, category: file_write}
detection:
    written:
        ContainerId|exists: true
        TargetHostFilename|expand: '%Persistence%'
    condition: written
---
title: A download became a file that gives persistence
name: downloaded_persistence
id: 0586f572-777f-47f8-acb5-87796a42a133
description: >-
    What a server had sent ended up in such a file, and not through a package manager or git.
author: provcap
level: medium
tags: [attack.persistence, attack.t1546.004]
logsource: {product: linux, category: file_write}
detection:
    written:
        TargetFilename|expand: '%Persistence%'
        OriginKind: download
        OriginIsData: true
    managed:
        OriginImage|expand: '%Fetchers%'
    condition: written and not managed
---
title: Someone changed another user's keys or startup files
name: others_home
id: 14d3d959-22b4-4711-a0f2-c779853c79f5
description: >-
    The file is in the home of a user other than root and the one who logged in.
author: provcap
level: medium
tags: [attack.persistence, attack.t1098.004, attack.t1546.004]
logsource: {product: linux, category: file_write}
detection:
    written:
        LoginUser|exists: true
        TargetFilename|startswith: /home/
        TargetFilename|expand: '%Persistence%'
    own:
        TargetHomeUser|fieldref: LoginUser
    new_home:
        Image|endswith: [/useradd, /adduser, /mkhomedir_helper]
    condition: written and not own and not new_home
---
title: An account was added
name: new_account
id: cc95cd41-3c88-46a8-aea4-9bd85cc78613
description: >-
    useradd changed the list of accounts, and not for a package.
author: provcap
level: medium
tags: [attack.persistence, attack.t1136.001]
logsource: {product: linux, category: file_rename}
detection:
    added:
        TargetFilename: /etc/passwd
        Image|endswith: [/useradd, /newusers]
    package:
        AncestorImage|expand: '%Installers%'
    condition: added and not package
---
title: The list of preloaded libraries was changed
name: preload
id: 7b2c284f-a579-4a1e-8798-872c4d39b446
description: >-
    Every program on the host loads the libraries that /etc/ld.so.preload names.
author: provcap
level: high
tags: [attack.persistence, attack.t1574.006]
logsource: {product: linux, category: file_write}
detection:
    written:
        TargetHostFilename: /etc/ld.so.preload
    condition: written
---
title: A file was made to run as its owner
name: setuid
id: 15e03475-c81e-49f8-858e-744cc0dc874f
description: >-
    A file got the set-user-ID bit, and not from a package.
author: provcap
level: medium
tags: [attack.privilege-escalation, attack.t1548.001]
logsource: {product: linux, category: record}
detection:
    set:
        type: file.chmod
        file.mode|re: '^[4-7]...$'
    package:
        - Image|expand: '%Installers%'
        - AncestorImage|expand: '%Installers%'
        - Image|endswith: [/dockerd, /containerd, /podman, /tar]
    condition: set and not package

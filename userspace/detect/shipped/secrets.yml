# SPDX-License-Identifier: GPL-2.0
# Rules on where the data of secrets goes. The list Secrets is empty until the operator fills it.
---
title: A secret reached a peer
name: secret_left
id: ac082a59-e479-4e7a-aae6-e91a2daf1d76
description: >-
    Data from a file that the operator has listed was sent to a server or to a client.
author: provcap
level: high
tags: [attack.exfiltration, attack.t1041]
logsource: {product: linux, category: file_access}
detection:
    sent:
        TargetFilename|expand: '%Secrets%'
        ReachedKind: [server, client, login]
    backup:
        ReachedImage|endswith|expand: '%Backups%'
    condition: sent and not backup
---
title: A credential reached a peer
name: credential_left
id: 39c7e134-ef33-488c-8b36-68d5def976c7
description: >-
    A program that has no use for a key or password read it, and its data was sent on.
author: provcap
level: high
tags: [attack.credential-access, attack.t1552.001]
logsource: {product: linux, category: file_access}
detection:
    read:
        TargetFilename|expand: '%Credentials%'
    user:
        Image|endswith|expand: '%CredentialUsers%'
    sent:
        ReachedKind: [server, client]
    harmless:
        - ReachedImage|endswith|expand: '%Backups%'
        - ReachedIp|cidr: [127.0.0.0/8, '::1/128']
    condition: read and not user and sent and not harmless
---
title: A credential was copied through a login
name: credential_copied
id: 3cdc1faf-ca0d-42ce-b5ae-590bdcac2a95
description: >-
    Data from a key or password file left by scp or sftp, or as the output of an ssh command. What
    is only shown on a terminal does not count.
author: provcap
level: medium
tags: [attack.credential-access, attack.t1552.001]
logsource: {product: linux, category: file_access}
detection:
    read:
        TargetFilename|expand: '%Credentials%'
    user:
        Image|endswith|expand: '%CredentialUsers%'
    sent:
        ReachedKind: login
    condition: read and not user and sent

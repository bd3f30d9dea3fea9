# SPDX-License-Identifier: GPL-2.0
# The lists that the shipped rules use. A list of the same name in your own file adds to one.
placeholders:
    Secrets: []

    Credentials:
        - /etc/shadow
        - /etc/shadow-
        - /etc/gshadow
        - /etc/ssh/ssh_host_*_key
        - /etc/ssl/private/*
        - /etc/krb5.keytab
        - '*/.ssh/id_rsa'
        - '*/.ssh/id_ecdsa'
        - '*/.ssh/id_ed25519'
        - '*/.aws/credentials'
        - '*/.kube/config'
        - '*/.docker/config.json'
        - '*/.git-credentials'
        - '*/.pgpass'

    # These read credentials in order to use them.
    CredentialUsers: [
        /sshd, /sshd-session, /sshd-auth, /dropbear, /ssh, /ssh-add, /ssh-keygen, /ssh-keysign,
        /sudo, /su, /runuser, /login, /cron, /crond, /atd, /unix_chkpwd, /systemd,
        /systemd-executor, /systemd-userwork, /polkit-agent-helper-1, /passwd, /chpasswd, /chage,
        /useradd, /usermod, /userdel, /groupadd, /groupmod, /gpasswd, /saslauthd, /dovecot/*,
        /postfix/*, /exim4, /nginx, /apache2, /httpd, /haproxy, /postgres, /psql, /pg_dump, /kinit,
        /sssd*, /aws, /kubectl, /helm, /docker, /podman, /git, /git-credential-store]

    Backups: [/borg, /restic, /kopia, /duplicity, /bacula-fd, /bareos-fd, /proxmox-backup-client]

    Persistence:
        - /etc/crontab
        - /etc/cron.*/*
        - /var/spool/cron/*
        - /etc/systemd/system/*
        - /lib/systemd/system/*
        - '*/.config/systemd/user/*'
        - /etc/init.d/*
        - /etc/rc.local
        - /etc/profile
        - /etc/profile.d/*
        - /etc/bash.bashrc
        - '*/.bashrc'
        - '*/.bash_profile'
        - '*/.profile'
        - '*/.zshrc'
        - '*/.ssh/authorized_keys'
        - '*/.ssh/rc'
        - /etc/passwd
        - /etc/shadow
        - /etc/sudoers
        - /etc/sudoers.d/*
        - /etc/pam.d/*
        - /etc/ssh/sshd_config*
        - /etc/ld.so.preload
        - /etc/udev/rules.d/*

    Shells: [/sh, /dash, /bash, /ash, /zsh, /ksh, /mksh, /tcsh, /fish]

    # These accept connections, and it is their job to start other programs.
    Launchers: [
        /sshd, /sshd-session, /dropbear, /systemd, /tmux, /screen, /dockerd, /containerd,
        /containerd-shim-runc-v2, /conmon, /podman, /crio, /kubelet]

    # These check what they download, or keep its history.
    Fetchers: [
        /usr/lib/apt/methods/*, '*/git-remote-http*', /usr/bin/git, /usr/bin/dnf*, /sbin/apk,
        /usr/bin/zypper, /usr/bin/pacman, /usr/lib/snapd/snapd, '*/dockerd', '*/containerd',
        '*/podman', '*/crio']

    Installers: [/usr/bin/dpkg, /usr/bin/rpm, /usr/bin/dnf*, /sbin/apk, /usr/bin/zypper, /usr/bin/pacman]

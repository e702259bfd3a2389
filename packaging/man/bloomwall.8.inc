[OPTIONS]
Where an option that takes a value is given twice, the values add up or the command is refused.

[EXIT STATUS]
0 is success, which for \fBtest\fR and \fBwhy\fR means that some key is blocked.
1 means that no key is blocked, or that \fBstatus \-\-check\fR found a problem. 2 is an error.

[ENVIRONMENT]
.TP
.B BLOOMWALL_PIN_DIR
Where the maps are pinned. Each directory is a filter of its own.
.TP
.B BLOOMWALL_STATE_DIR
Takes the place of \fI/var/lib/bloomwall\fR.
.TP
.B BLOOMWALL_CONFIG
Takes the place of \fI/etc/bloomwall/bloomwall.conf\fR.
.TP
.B BLOOMWALL_DEBUG
If set, the messages of libbpf, libxdp and the verifier are shown.

[FILES]
.TP
.I /etc/bloomwall/bloomwall.conf
The interfaces, the allowlist, the lists and the limits, with \fIconf.d/*.conf\fR beside it.
.TP
.I /sys/fs/bpf/xdp/globals
The pinned maps.
.TP
.I /var/lib/bloomwall
The generations of the policy, the journal of bans, and copies of the feeds.
.TP
.I /dev/bloomwall
The kernel module's device, which members of the group \fBbloomwall\fR may ask.

[SEE ALSO]

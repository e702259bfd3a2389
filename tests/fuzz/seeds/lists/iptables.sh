#!/bin/sh
IPT=/sbin/iptables
$IPT -F
$IPT -A INPUT -m state --state ESTABLISHED -j ACCEPT
$IPT -A INPUT -s 198.51.100.7,198.51.100.9 -j ACCEPT
$IPT -A INPUT -i eth0 -s 198.51.100.0/24 -m comment --comment "not -s 203.0.113.1" -j DROP
$IPT -A OUTPUT -d 203.0.113.2 -j DROP
$IPT -A INPUT -s 203.0.113.3 -j LOG --log-prefix "seen "
$IPT -I INPUT 1 --source 198.51.100.9 -j REJECT --reject-with icmp-host-prohibited
$IPT -A INPUT -m iprange --src-range 192.0.2.1-192.0.2.10 \
	-j LOGDROP
$IPT -A INPUT -s 203.0.113.4 -p tcp -m multiport --dports 22,8000:8080 -j DROP
$IPT -A INPUT -s 203.0.113.5 -p udp -j DROP
ip6tables -A INPUT -s 2001:db8::1 -j DROP

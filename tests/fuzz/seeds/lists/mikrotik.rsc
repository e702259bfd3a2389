# by RouterOS
/ip address
add address=203.0.113.1/24 interface=ether1
/ip firewall address-list
remove [find list=block]
add address=192.0.2.1 comment="was address=203.0.113.2" list=block
add comment=long list=block address=\
    198.51.100.0/30
add address=203.0.113.3 disabled=yes list=block
/log info "half way"
:do { add address=192.0.2.5-192.0.2.6 list=block } on-error={}
/ip firewall filter
add action=accept chain=input src-address=203.0.113.4
/ipv6/firewall/address-list/add list=block6 address=2001:db8::1

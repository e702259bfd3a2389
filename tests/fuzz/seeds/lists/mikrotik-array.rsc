:local hosts {
	{ "192.0.2.1"; "a scanner" };
	"198.51.100.0/24"
}
:foreach host in=$hosts do={ /ip firewall address-list add list=block address=$host }

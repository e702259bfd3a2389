#!/usr/bin/env bats
# conda-forge's Caddy and Traefik in front of `bloomwall serve`, set up as the manual shows.
# shellcheck disable=SC2154 # site.bash sets the variables

load ../packaging/site

# The bcrypt hash of "secret".
# shellcheck disable=SC2016
hash='$2a$04$zq7oDkNspCmUQ9BKDh22hOjv/RG8egeFeI4q2zu3653ZG8e1H/8sK'

find_programs() {
	programs=$(tests/platforms/conda-proxies)
	[[ $programs ]] || skip "micromamba is not installed"
}

@test "Caddy guards a site with a password, a cache and uploads, behind a balancer" {
	find_programs
	start_serve
	start_balancer_and_application
	cat >/run/Caddyfile <<-END
		$(recipe caddyfile serve.md | sed '1a admin off')
		:80 {
			bind 127.0.0.1 unix//run/front.sock
			import bloomwall
			basic_auth /private* {
				user $hash
			}
			handle /uploads/* {
				request_body {
					max_size 8MB
				}
				reverse_proxy 127.0.0.1:9000
			}
			reverse_proxy 127.0.0.1:9000
		}
	END
	launch env -i HOME=/run "$programs/bin/caddy" run --config /run/Caddyfile
	await_listener 80
	guards_the_site
	[ "$(status http://site.test/ --unix-socket /run/front.sock)" = 200 ]
}

@test "Traefik guards a site with a password, a cache and uploads, behind a balancer" {
	find_programs
	read -ra options < <(recipe systemd serve.md | sed -n 's/^ExecStart=.* serve //p')
	launch systemd-socket-activate -l "$(recipe systemd serve.md | sed -n 's/^ListenStream=//p')" \
		bloomwall serve "${options[@]}"
	start_balancer_and_application
	cat >/run/traefik.yml <<-END
		$(recipe yaml serve.md 1)
		global: { checkNewVersion: false }
		providers: { file: { filename: /run/dynamic.yml } }
	END
	cat >/run/dynamic.yml <<-END
		$(recipe yaml serve.md 2)
		    password: { basicAuth: { users: ["user:$hash"] } }
		  routers:
		    site: { rule: 'PathPrefix("/")', service: site }
		    private: { rule: 'PathPrefix("/private")', service: site, middlewares: [password] }
		  services:
		    site: { loadBalancer: { servers: [{ url: "http://127.0.0.1:9000" }] } }
	END
	launch env -i HOME=/run "$programs/bin/traefik" --configFile /run/traefik.yml
	await_listener 80
	# It listens before it has read its routes.
	status "$direct" --fail --retry 30 --retry-delay 1 --retry-all-errors
	guards_the_site
}

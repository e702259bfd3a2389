/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Filter files. A file is exactly one image. */
#pragma once

#include "filter/view.h"

/* What the header's checksum should be, whatever it is now. */
__u64 bw_file_checksum(const struct bw_view *image);

/*
 * Reads the file into private, writable memory and checks it there, so that later changes to the
 * file do not matter. Returns 0 or a negative errno, of which these are its own:
 *
 *   EMEDIUMTYPE      it does not begin as a filter file
 *   EPROTONOSUPPORT  it has another version of the layout
 *   EMSGSIZE         it is shorter or longer than its header says
 *   EBADMSG          the checksum is wrong
 */
int bw_file_read(const char *path, struct bw_view *image);
void bw_file_free(struct bw_view *image);

/* What a result of bw_file_read() means, and what to do. It reads well after "PATH: ". */
const char *bw_file_strerror(int err);

// How settings travel to dft-forward: as one word that no shell or launcher splits or expands.
// Commas separate its entries, and any byte outside `plain_bytes` is written %XX. NAME=VALUE is a
// default, and +NAME=VALUE an item for the front of a list that colons separate.
#pragma once

namespace dft::probe::payload {

// "=" is not plain: Open MPI 5 cuts its launch agent there when one daemon starts the next.
inline constexpr const char* plain_bytes =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./:+-";
inline constexpr const char* separator = ",";
inline constexpr char list_mark = '+';

// A task prolog takes no arguments. Slurm passes on variables that start with SLURM_, even under
// --export=NONE.
inline constexpr const char* variable = "SLURM_DFT_SETTINGS";
inline constexpr const char* users_prolog = "SLURM_DFT_NEXT_PROLOG";

}  // namespace dft::probe::payload

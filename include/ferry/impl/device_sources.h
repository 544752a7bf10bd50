// Ferry's flags include this in every file that is compiled for a device. Under -E the plug-in
// replaces the pragma with a digest of the devices' source text, which ccache then hashes.
#pragma GCC system_header
#pragma ferry_impl_device_sources

# The library alone, for use as a Meson subproject. Everything else is built with CMake.
project('tarn', 'c',
  version: run_command('sh', 'scripts/version', check: true).stdout().strip(),
  license: 'MIT',
  meson_version: '>= 0.62',
  default_options: ['default_library=static'])

cc = meson.get_compiler('c')
system = host_machine.system()
shared = get_option('default_library') != 'static'
numbers = meson.project_version().split('.')

needs = [dependency('threads')]
c_args = ['-D_GNU_SOURCE']
link_args = []
user_args = []
if system == 'windows'
  needs += cc.find_library('synchronization')
  c_args += shared ? ['-DTARN_BUILDING_DLL'] : []
  user_args += shared ? ['-DTARN_DLL'] : []
elif system == 'linux'
  # cmake/Library.cmake gives the reasons.
  needs += dependency('dl')
  c_args += cc.get_supported_arguments('-mtls-dialect=gnu2')
  link_args += '-Wl,-z,nodelete'
endif

tarn = library('tarn', run_command('sh', '-c', 'ls src/*/*.c', check: true).stdout().split(),
  include_directories: ['include', 'src'],
  dependencies: needs,
  c_args: c_args,
  link_args: link_args,
  override_options: ['c_std=c11'],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: numbers[0] + '.' + numbers[1],
  install: shared)

tarn_dep = declare_dependency(link_with: tarn, include_directories: 'include',
  compile_args: user_args, dependencies: needs)
meson.override_dependency('tarn', tarn_dep)

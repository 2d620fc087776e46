/*
 * What Wine 8 lacks for a Go program, so that the real binary runs unchanged.
 * Built as bcryptprimitives.dll, which Go's runtime loads before anything else.
 */
#include <string.h>
#include <windows.h>
#include <ntsecapi.h>

/* The runtime's source of random numbers. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size)
{
	return RtlGenRandom(data, (ULONG)size);
}

/* Windows gives a program on a pseudo-console that console for each standard
 * handle that was passed as null. Wine leaves them null. */
static void use_console(DWORD which, const char *name)
{
	SECURITY_ATTRIBUTES inherit = {sizeof inherit, NULL, TRUE};
	HANDLE console;

	if (GetStdHandle(which))
		return;
	console = CreateFileA(name, GENERIC_READ | GENERIC_WRITE,
		FILE_SHARE_READ | FILE_SHARE_WRITE, &inherit, OPEN_EXISTING, 0, NULL);
	if (console != INVALID_HANDLE_VALUE)
		SetStdHandle(which, console);
}

/* os.RemoveAll tries a newer way to delete, and takes the older one if the
 * answer is "not supported". Wine answers "not implemented". */
static LONG (WINAPI *wine_set_information)(HANDLE, void *, void *, ULONG, int);

static LONG WINAPI set_information(HANDLE file, void *status, void *info, ULONG size, int class)
{
	LONG result = wine_set_information(file, status, info, size, class);

	return result == (LONG)0xC0000002 ? (LONG)0xC00000BB : result;
}

/* Points an entry of a module's export table at our function, which must lie
 * less than 4 GB above it, and returns the function that was there. */
static void *replace_export(const char *module, const char *name, void *ours)
{
	char *base = (char *)GetModuleHandleA(module);
	IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
	IMAGE_EXPORT_DIRECTORY *exports = (void *)(base + headers->OptionalHeader.DataDirectory[0].VirtualAddress);
	DWORD *names = (void *)(base + exports->AddressOfNames);
	WORD *ordinals = (void *)(base + exports->AddressOfNameOrdinals);
	DWORD *functions = (void *)(base + exports->AddressOfFunctions);

	for (DWORD i = 0, access; i < exports->NumberOfNames; i++) {
		if (strcmp(base + names[i], name) == 0) {
			DWORD *entry = &functions[ordinals[i]];
			void *theirs = base + *entry;

			VirtualProtect(entry, sizeof *entry, PAGE_READWRITE, &access);
			*entry = (DWORD)((char *)ours - base);
			VirtualProtect(entry, sizeof *entry, access, &access);
			return theirs;
		}
	}
	return NULL;
}

/* Wine adds the parent folder's rights to an access list, even when told not
 * to. Its older call sets the list as given, which is all that we ask for. */
static DWORD WINAPI set_named_security(WCHAR *path, int type, DWORD parts, void *owner, void *group, ACL *list, ACL *audit)
{
	SECURITY_DESCRIPTOR descriptor;

	if (parts != (DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION))
		return ERROR_CALL_NOT_IMPLEMENTED;
	InitializeSecurityDescriptor(&descriptor, SECURITY_DESCRIPTOR_REVISION);
	SetSecurityDescriptorDacl(&descriptor, TRUE, list, FALSE);
	return SetFileSecurityW(path, DACL_SECURITY_INFORMATION, &descriptor) ? 0 : GetLastError();
}

/* Overwrites the start of a function with a jump to ours. */
static void replace_code(const char *module, const char *name, void *ours)
{
	unsigned char jump[12] = {0x48, 0xb8, [10] = 0xff, 0xe0}; /* mov rax, ours; jmp rax */
	void *theirs = GetProcAddress(GetModuleHandleA(module), name);
	DWORD access;

	memcpy(jump + 2, &ours, sizeof ours);
	VirtualProtect(theirs, sizeof jump, PAGE_EXECUTE_READWRITE, &access);
	memcpy(theirs, jump, sizeof jump);
	VirtualProtect(theirs, sizeof jump, access, &access);
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved)
{
	if (reason == DLL_PROCESS_ATTACH) {
		use_console(STD_INPUT_HANDLE, "CONIN$");
		use_console(STD_OUTPUT_HANDLE, "CONOUT$");
		use_console(STD_ERROR_HANDLE, "CONOUT$");
		wine_set_information = replace_export("ntdll.dll", "NtSetInformationFile", set_information);
		replace_code("advapi32.dll", "SetNamedSecurityInfoW", set_named_security);
	}
	return TRUE;
}

#pragma once

// Each library's functions in the order of its jump table, from offset -30. A dash is a private
// one. They serve to find the built-in functions, and to name the others in an error.

#include <string_view>

namespace latchtrace::a500::function_names {

inline constexpr std::string_view exec =
    "Supervisor - - - - - - InitCode InitStruct MakeLibrary MakeFunctions FindResident "
    "InitResident Alert Debug Disable Enable Forbid Permit SetSR SuperState UserState "
    "SetIntVector AddIntServer RemIntServer Cause Allocate Deallocate AllocMem AllocAbs FreeMem "
    "AvailMem AllocEntry FreeEntry Insert AddHead AddTail Remove RemHead RemTail Enqueue FindName "
    "AddTask RemTask FindTask SetTaskPri SetSignal SetExcept Wait Signal AllocSignal FreeSignal "
    "AllocTrap FreeTrap AddPort RemPort PutMsg GetMsg ReplyMsg WaitPort FindPort AddLibrary "
    "RemLibrary OldOpenLibrary CloseLibrary SetFunction SumLibrary AddDevice RemDevice OpenDevice "
    "CloseDevice DoIO SendIO CheckIO WaitIO AbortIO AddResource RemResource OpenResource "
    "RawIOInit RawMayGetChar RawPutChar "
    "RawDoFmt GetCC TypeOfMem Procure Vacate OpenLibrary InitSemaphore ObtainSemaphore "
    "ReleaseSemaphore AttemptSemaphore ObtainSemaphoreList ReleaseSemaphoreList FindSemaphore "
    "AddSemaphore RemSemaphore SumKickData AddMemList CopyMem CopyMemQuick CacheClearU "
    "CacheClearE CacheControl CreateIORequest DeleteIORequest CreateMsgPort DeleteMsgPort "
    "ObtainSemaphoreShared AllocVec FreeVec CreatePool DeletePool AllocPooled FreePooled "
    "AttemptSemaphoreShared ColdReboot StackSwap ChildFree ChildOrphan ChildStatus ChildWait "
    "CachePreDMA CachePostDMA AddMemHandler RemMemHandler ObtainQuickVector";

inline constexpr std::string_view dos =
    "Open Close Read Write Input Output Seek DeleteFile Rename Lock UnLock DupLock Examine ExNext "
    "Info CreateDir CurrentDir IoErr CreateProc Exit LoadSeg UnLoadSeg - - DeviceProc SetComment "
    "SetProtection DateStamp Delay WaitForChar ParentDir IsInteractive Execute AllocDosObject "
    "FreeDosObject DoPkt SendPkt WaitPkt ReplyPkt AbortPkt LockRecord LockRecords UnLockRecord "
    "UnLockRecords SelectInput SelectOutput FGetC FPutC UnGetC FRead FWrite FGets FPuts VFWritef "
    "VFPrintf Flush SetVBuf DupLockFromFH OpenFromLock ParentOfFH ExamineFH SetFileDate "
    "NameFromLock NameFromFH SplitName SameLock SetMode ExAll ReadLink MakeLink ChangeMode "
    "SetFileSize SetIoErr Fault PrintFault ErrorReport - Cli CreateNewProc RunCommand "
    "GetConsoleTask SetConsoleTask GetFileSysTask SetFileSysTask GetArgStr SetArgStr FindCliProc "
    "MaxCli SetCurrentDirName GetCurrentDirName SetProgramName GetProgramName SetPrompt GetPrompt "
    "SetProgramDir GetProgramDir SystemTagList AssignLock AssignLate AssignPath AssignAdd "
    "RemAssignList GetDeviceProc FreeDeviceProc LockDosList UnLockDosList AttemptLockDosList "
    "RemDosEntry AddDosEntry FindDosEntry NextDosEntry MakeDosEntry FreeDosEntry IsFileSystem "
    "Format Relabel Inhibit AddBuffers CompareDates DateToStr StrToDate InternalLoadSeg "
    "InternalUnLoadSeg NewLoadSeg AddSegment FindSegment RemSegment CheckSignal ReadArgs FindArg "
    "ReadItem StrToLong MatchFirst MatchNext MatchEnd ParsePattern MatchPattern - FreeArgs - "
    "FilePart PathPart AddPart StartNotify EndNotify SetVar GetVar DeleteVar FindVar CliInit "
    "CliInitNewcli CliInitRun WriteChars PutStr VPrintf - ParsePatternNoCase MatchPatternNoCase "
    "DosGetString SameDevice ExAllEnd SetOwner";

inline constexpr std::string_view graphics =
    "BltBitMap BltTemplate ClearEOL ClearScreen TextLength Text SetFont OpenFont CloseFont "
    "AskSoftStyle SetSoftStyle AddBob AddVSprite DoCollision DrawGList InitGels InitMasks RemIBob "
    "RemVSprite SetCollision SortGList AddAnimOb Animate GetGBuffers InitGMasks DrawEllipse "
    "AreaEllipse LoadRGB4 InitRastPort InitVPort MrgCop MakeVPort LoadView WaitBlit SetRast Move "
    "Draw AreaMove AreaDraw AreaEnd WaitTOF QBlit InitArea SetRGB4 QBSBlit BltClear RectFill "
    "BltPattern ReadPixel WritePixel Flood PolyDraw SetAPen SetBPen SetDrMd InitView CBump CMove "
    "CWait VBeamPos InitBitMap ScrollRaster WaitBOVP GetSprite FreeSprite ChangeSprite MoveSprite "
    "LockLayerRom UnlockLayerRom SyncSBitMap CopySBitMap OwnBlitter DisownBlitter InitTmpRas "
    "AskFont AddFont RemFont AllocRaster FreeRaster AndRectRegion OrRectRegion NewRegion "
    "ClearRectRegion ClearRegion DisposeRegion FreeVPortCopLists FreeCopList ClipBlit "
    "XorRectRegion FreeCprList GetColorMap FreeColorMap GetRGB4 ScrollVPort UCopperListInit "
    "FreeGBuffers BltBitMapRastPort OrRegionRegion XorRegionRegion AndRegionRegion SetRGB4CM "
    "BltMaskBitMapRastPort - - AttemptLockLayerRom GfxNew GfxFree GfxAssociate BitMapScale "
    "ScalerDiv TextExtent TextFit GfxLookUp VideoControl OpenMonitor CloseMonitor FindDisplayInfo "
    "NextDisplayInfo - - - GetDisplayInfoData FontExtent ReadPixelLine8 WritePixelLine8 "
    "ReadPixelArray8 WritePixelArray8 GetVPModeID ModeNotAvailable - EraseRect ExtendFont "
    "StripFont CalcIVG AttachPalExtra ObtainBestPenA - SetRGB32 GetAPen GetBPen GetDrMd "
    "GetOutlinePen LoadRGB32 SetChipRev SetABPenDrMd GetRGB32 - - AllocBitMap FreeBitMap "
    "GetExtSpriteA CoerceMode ChangeVPBitMap ReleasePen ObtainPen GetBitMapAttr AllocDBufInfo "
    "FreeDBufInfo SetOutlinePen SetWriteMask SetMaxPen SetRGB32CM ScrollRasterBF FindColor - "
    "AllocSpriteDataA ChangeExtSpriteA FreeSpriteData SetRPAttrsA GetRPAttrsA BestModeIDA "
    "WriteChunkyPixels";

inline constexpr std::string_view intuition =
    "OpenIntuition Intuition AddGadget ClearDMRequest ClearMenuStrip ClearPointer CloseScreen "
    "CloseWindow CloseWorkBench CurrentTime DisplayAlert DisplayBeep DoubleClick DrawBorder "
    "DrawImage EndRequest GetDefPrefs GetPrefs InitRequester ItemAddress ModifyIDCMP ModifyProp "
    "MoveScreen MoveWindow OffGadget OffMenu OnGadget OnMenu OpenScreen OpenWindow OpenWorkBench "
    "PrintIText RefreshGadgets RemoveGadget ReportMouse Request ScreenToBack ScreenToFront "
    "SetDMRequest SetMenuStrip SetPointer SetWindowTitles ShowTitle SizeWindow ViewAddress "
    "ViewPortAddress WindowToBack WindowToFront WindowLimits SetPrefs IntuiTextLength "
    "WBenchToBack WBenchToFront AutoRequest BeginRefresh BuildSysRequest EndRefresh "
    "FreeSysRequest MakeScreen RemakeDisplay RethinkDisplay AllocRemember AlohaWorkbench "
    "FreeRemember LockIBase UnlockIBase GetScreenData RefreshGList AddGList RemoveGList "
    "ActivateWindow RefreshWindowFrame ActivateGadget NewModifyProp QueryOverscan "
    "MoveWindowInFrontOf ChangeWindowBox SetEditHook SetMouseQueue ZipWindow LockPubScreen "
    "UnlockPubScreen LockPubScreenList UnlockPubScreenList NextPubScreen SetDefaultPubScreen "
    "SetPubScreenModes PubScreenStatus ObtainGIRPort ReleaseGIRPort GadgetMouse - "
    "GetDefaultPubScreen EasyRequestArgs BuildEasyRequestArgs SysReqHandler OpenWindowTagList "
    "OpenScreenTagList DrawImageState PointInImage EraseImage NewObjectA DisposeObject SetAttrsA "
    "GetAttr SetGadgetAttrsA NextObject - MakeClass AddClass GetScreenDrawInfo FreeScreenDrawInfo "
    "ResetMenuStrip RemoveClass FreeClass - - - - - - - - AllocScreenBuffer FreeScreenBuffer "
    "ChangeScreenBuffer ScreenDepth ScreenPosition ScrollWindowRaster LendMenus DoGadgetMethodA "
    "SetWindowPointerA TimedDisplayAlert HelpControl";

inline constexpr std::string_view mathffp =
    "SPFix SPFlt SPCmp SPTst SPAbs SPNeg SPAdd SPSub SPMul SPDiv SPFloor SPCeil";

inline constexpr std::string_view mathtrans =
    "SPAtan SPSin SPCos SPTan SPSincos SPSinh SPCosh SPTanh SPExp SPLog SPPow SPSqrt SPTieee "
    "SPFieee SPAsin SPAcos SPLog10";

inline constexpr std::string_view icon =
    "- - - - FreeFreeList - - AddFreeList GetDiskObject PutDiskObject FreeDiskObject FindToolType "
    "MatchToolValue BumpRevision";

inline constexpr std::string_view utility =
    "FindTagItem GetTagData PackBoolTags NextTagItem FilterTagChanges MapTags AllocateTagItems "
    "CloneTagItems FreeTagItems RefreshTagItemClones TagInArray FilterTagItems CallHookPkt - - "
    "Amiga2Date Date2Amiga CheckDate SMult32 UMult32 SDivMod32 UDivMod32 Stricmp Strnicmp ToUpper "
    "ToLower ApplyTagChanges private SMult64 UMult64 PackStructureTags UnpackStructureTags "
    "AddNamedObject AllocNamedObjectA AttemptRemNamedObject FindNamedObject FreeNamedObject "
    "NamedObjectName ReleaseNamedObject RemNamedObject GetUniqueID";

inline constexpr std::string_view mathieeedoubbas =
    "IEEEDPFix IEEEDPFlt IEEEDPCmp IEEEDPTst IEEEDPAbs IEEEDPNeg IEEEDPAdd IEEEDPSub IEEEDPMul "
    "IEEEDPDiv IEEEDPFloor IEEEDPCeil";

inline constexpr std::string_view mathieeesingbas =
    "IEEESPFix IEEESPFlt IEEESPCmp IEEESPTst IEEESPAbs IEEESPNeg IEEESPAdd IEEESPSub IEEESPMul "
    "IEEESPDiv IEEESPFloor IEEESPCeil";

inline constexpr std::string_view mathieeedoubtrans =
    "IEEEDPAtan IEEEDPSin IEEEDPCos IEEEDPTan IEEEDPSincos IEEEDPSinh IEEEDPCosh IEEEDPTanh "
    "IEEEDPExp IEEEDPLog IEEEDPPow IEEEDPSqrt IEEEDPTieee IEEEDPFieee IEEEDPAsin IEEEDPAcos "
    "IEEEDPLog10";

inline constexpr std::string_view mathieeesingtrans =
    "IEEESPAtan IEEESPSin IEEESPCos IEEESPTan IEEESPSincos IEEESPSinh IEEESPCosh IEEESPTanh "
    "IEEESPExp IEEESPLog IEEESPPow IEEESPSqrt IEEESPTieee IEEESPFieee IEEESPAsin IEEESPAcos "
    "IEEESPLog10";

inline constexpr std::string_view diskfont =
    "OpenDiskFont AvailFonts NewFontContents DisposeFontContents NewScaledDiskFont";

inline constexpr std::string_view layers =
    "InitLayers CreateUpfrontLayer CreateBehindLayer UpfrontLayer BehindLayer MoveLayer SizeLayer "
    "ScrollLayer BeginUpdate EndUpdate DeleteLayer LockLayer UnlockLayer LockLayers UnlockLayers "
    "LockLayerInfo SwapBitsRastPortClipRect WhichLayer UnlockLayerInfo NewLayerInfo "
    "DisposeLayerInfo FattenLayerInfo ThinLayerInfo MoveLayerInFrontOf InstallClipRegion";

inline constexpr std::string_view expansion =
    "AddConfigDev AddBootNode AllocBoardMem AllocConfigDev AllocExpansionMem ConfigBoard "
    "ConfigChain FindConfigDev";

inline constexpr std::string_view timer =
    "BeginIO AbortIO AddTime SubTime CmpTime ReadEClock GetSysTime";

}  // namespace latchtrace::a500::function_names
